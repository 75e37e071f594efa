// SPDX-License-Identifier: GPL-2.0-only
/* A perf.data as an input. It becomes a journal in memory, which is named like any other. */

#include "base/infile.h"
#include "format/perf-data/format.h"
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

static int import(struct input *input, GBytes *bytes, const char *path,
		  u32 naming)
{
	struct journal journal;

	if (perf_import(bytes, path, &input->needs, input->warnings, &journal))
		return -1;
	warn_of_remarks(&journal, input->warnings);
	if (!input->needs.source_lines)
		naming |= NAMING_NO_LATE_NAMES;
	recording_name(&input->recording, journal, naming);
	return 0;
}

static int open_perf_data(struct input *input, u32 naming)
{
	return import(input, input->bytes, input->path, naming);
}

/* 'perf record --threads' and 'perf record --kcore' write a directory, with the header in the file 'data'. */
static enum input_match recognize_directory(const struct input *input)
{
	g_autofree char *path = folder_path_of(&input->dir, "data");
	u64 size;
	g_autoptr(GBytes) head = input_peek(path, sizeof(PERF_MAGIC), &size);

	return perf_has_magic(head) ? INPUT_MATCH_YES : INPUT_MATCH_NO;
}

static int open_directory(struct input *input, u32 naming)
{
	g_autofree char *path = folder_path_of(&input->dir, "data");
	g_autoptr(GBytes) bytes = infile_read(path);

	return bytes ? import(input, bytes, path, naming) : -1;
}

const struct input_format input_perf_data = {
	.name = "a perf.data",
	.has_tiers_and_lines = true,
	.has_tasks = true,
	.has_events = true,
	.recognize = recognize_perf_data,
	.open = open_perf_data,
};

const struct input_format input_perf_directory = {
	.name = "a perf.data",
	.is_directory = true,
	.has_tiers_and_lines = true,
	.has_tasks = true,
	.has_events = true,
	.recognize = recognize_directory,
	.open = open_directory,
};
