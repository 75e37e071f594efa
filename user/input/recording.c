// SPDX-License-Identifier: GPL-2.0-only
/* A recording's directory as an input. */

#include <errno.h>
#include <unistd.h>

#include "input/input.h"

/* A journal that is damaged or private counts too, since opening it gives the cause. */
static enum input_match recognize_recording(const struct input *input)
{
	bool has_journal = !faccessat(input->dir.fd, JOURNAL_NAME, F_OK, 0) ||
			   errno != ENOENT;

	/* A stray journal beside the recordings of a series must not hide them. */
	return has_journal && input_series.recognize(input) == INPUT_MATCH_NO ?
		       INPUT_MATCH_YES :
		       INPUT_MATCH_NO;
}

static int open_recording(struct input *input, u32 naming)
{
	struct journal journal;

	if (journal_open(&journal, &input->dir))
		return -1;
	recording_name_range(&input->recording, journal, naming,
			     input->needs.range);
	return 0;
}

const struct input_format input_recording = {
	.name = "a recording's directory",
	.is_directory = true,
	.has_tiers_and_lines = true,
	.has_tasks = true,
	.has_events = true,
	.recognize = recognize_recording,
	.open = open_recording,
};
