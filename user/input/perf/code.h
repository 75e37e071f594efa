/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_INPUT_PERF_CODE_H
#define JITPROF_INPUT_PERF_CODE_H

#include "input/perf/file.h"
#include "input/perf/lineages.h"
#include "journal/writer.h"
#include "process/view.h"

/*
 * Adds the jitdumps and perf maps of a perf.data's processes to a journal. A file is opened when its
 * process shows it, and read at the end, when it is known whether the output needs the file.
 */
struct imported_code {
	const struct perf_file *file;
	struct journal_writer *journal;
	GPtrArray *warnings;
	struct lineages *lineages;

	GHashTable *tails; /* by path; NULL for a file that is missing */
	GArray *uses; /* which process had which file */
	GHashTable *mapped_files; /* jitdumps are large, and are not copied */
	u32 ids;
	u32 dumps;
	u32 missing_dumps;
};

/* The caller sets the members up to @lineages. */
void imported_code_init(struct imported_code *code);
/* Reads the files of all processes, or only of those whose lineage has a sample. */
void imported_code_read(struct imported_code *code, bool only_sampled);
/* Returns the table for the member @mapped_files of struct journal. */
GHashTable *imported_code_finish(struct imported_code *code);

/*
 * Returns the descriptor of a jitdump, which stays @code's, or -1. Sets the pid and the clock that its
 * process has in @seen.
 */
int imported_code_add_dump(struct imported_code *code, struct view *seen,
			   const struct journal_mmap *map);
void imported_code_add_map(struct imported_code *code, u32 pid, u64 time,
			   const char *dir);

#endif
