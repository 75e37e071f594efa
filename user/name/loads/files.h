/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_LOADS_FILES_H
#define JITPROF_NAME_LOADS_FILES_H

#include "base/cursor.h"
#include "journal/reader.h"

/* The runtimes' own files, put together again from the journal. */

struct file_user {
	u32 pid;
	u64 time; /* one at which that pid was this process */
};

/* The bytes from @offset on were written after @since, and by @until if that is not 0. */
struct file_growth {
	size_t offset;
	u64 since;
	u64 until;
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
/* When the byte at @pos of @file, which is joined, was written. */
const struct file_growth *code_file_growth_at(const struct code_file *file,
					      const u8 *pos);

#endif
