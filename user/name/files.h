/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_FILES_H
#define JITPROF_NAME_FILES_H

#include "common/cursor.h"
#include "journal/reader.h"

/* The runtimes' own files, put together again from the journal. */

struct file_user {
	u32 pid;
	u64 time; /* one at which that pid was this process */
};

/* The bytes from @offset on were written after @since. */
struct file_growth {
	size_t offset;
	u64 since;
};

struct code_file {
	u32 id;
	enum journal_format format;
	struct cursor bytes;
	GString *joined; /* what holds those; or NULL if they are the file's own mapping */
	GArray *users;
	GArray *growth;
};

GPtrArray *code_files_gather(const struct journal *journal);
/* A time at which @file, which is joined, did not yet have the byte at @pos; or 0. */
u64 code_file_written_since(const struct code_file *file, const u8 *pos);

#endif
