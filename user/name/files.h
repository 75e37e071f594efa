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
	enum journal_format format;
	struct cursor bytes;
	GString *joined; /* what holds those; or NULL if they are the file's own mapping */
	GArray *users;
	GArray *growth;
};

GPtrArray *code_files_gather(const struct journal *journal);

#endif
