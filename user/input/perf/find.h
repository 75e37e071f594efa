/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_INPUT_PERF_FIND_H
#define JITPROF_INPUT_PERF_FIND_H

#include "input/perf/file.h"
#include "journal/format.h"

/* Finding the files that a perf.data speaks of. Descriptors are -1 for none. */

/* @id and @inode, unless NULL and 0, say which version it must be. */
int find_binary(const char *path, const struct journal_build_id *id, u64 inode);
/* At @path, or beside the perf.data. */
int find_code_file(const struct perf_file *file, const char *path,
		   bool must_be_ours);

bool is_from_this_kernel(const struct perf_file *file);
/* Returns the path of its kernel's symbols, or NULL. Free it with g_free(). */
char *find_kallsyms(const struct perf_file *file);

#endif
