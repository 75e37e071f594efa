// SPDX-License-Identifier: GPL-2.0-only
/* A perf.data as an input. It becomes a journal in memory, which is named like any other. */

#include "input/input.h"
#include "input/perf/import.h"

static enum input_match recognize_perf_data(const struct input *input)
{
	return perf_has_magic(input->bytes) ? INPUT_MATCH_YES : INPUT_MATCH_NO;
}

/* No summary follows that would show the remarks. */
static void warn_of_remarks(const struct journal *journal, GPtrArray *warnings)
{
	const struct jitprof_record *record;

	journal_for_each_other(journal, record) {
		if (record->type == JOURNAL_REMARK)
			g_ptr_array_add(
				warnings,
				g_strdup(((const struct journal_text *)record)
						 ->text));
	}
}

static int open_perf_data(struct input *input, u32 naming)
{
	struct journal journal;

	if (perf_import(input->bytes, input->path, &input->needs,
			input->warnings, &journal))
		return -1;
	warn_of_remarks(&journal, input->warnings);
	if (!input->needs.source_lines)
		naming |= NAMING_NO_LATE_NAMES;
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
