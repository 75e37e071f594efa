/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_INPUT_PERF_FIND_H
#define JITPROF_INPUT_PERF_FIND_H

#include "input/perf/file.h"
#include "journal/format.h"

/*
 * Finds the files that a perf.data refers to. A function that returns a descriptor returns -1 if it
 * finds none.
 */

/*
 * The file must have the build id @id or, if @id is NULL, the inode @inode, and must then be
 * older than the recording's end. An inode of 0 matches any file.
 */
int find_binary(const struct perf_file *file, const char *path,
		const struct journal_build_id *id, u64 inode);
/* Opens a jitdump or a perf map at @path, or else beside the perf.data. */
int find_code_file(const struct perf_file *file, const char *path,
		   bool check_owner);

bool is_from_this_kernel(const struct perf_file *file);
/* Returns the path of the recorded kernel's symbols, or NULL. Free it with g_free(). */
char *find_kallsyms(const struct perf_file *file);

#endif
