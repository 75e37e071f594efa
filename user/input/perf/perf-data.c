// SPDX-License-Identifier: GPL-2.0-only
/* A perf.data as an input. It becomes a journal in memory, which is named like any other. */

#include "input/input.h"
#include "input/perf/import.h"

static enum input_match recognize_perf_data(const struct input *input)
{
	return perf_has_magic(input->bytes) ? INPUT_MATCH_YES : INPUT_MATCH_NO;
}

static int open_perf_data(struct input *input, u32 naming)
{
	struct journal journal;

	if (perf_import(input->bytes, input->path, &input->needs,
			input->warnings, &journal))
		return -1;
	recording_name(&input->recording, journal, naming);
	return 0;
}

const struct input_format input_perf_data = {
	.name = "a perf.data",
	.has_tiers_and_lines = true,
	.has_tasks = true,
	.has_events = true,
	.recognize = recognize_perf_data,
	.open = open_perf_data,
};
