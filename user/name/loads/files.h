/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_LOADS_FILES_H
#define JITPROF_NAME_LOADS_FILES_H

#include "base/cursor.h"
#include "journal/reader.h"

/*
 * Reassembles the runtimes' files, such as jitdumps and perf maps, from their chunks in the
 * journal.
 */

struct file_user {
	u32 pid;
	u64 time; /* a time at which @pid meant this process */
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
	/* The buffer of @bytes, or NULL if @bytes is a mapping of the original file */
	GString *joined;
	GArray *users;
	GArray *growth;
};

/*
 * Call this only once for a journal. The files take the bytes out of their chunks, so that a large
 * jitdump is not in memory twice. Only the chunks that a lean journal keeps stay whole.
 */
GPtrArray *code_files_gather(const struct journal *journal);
/* Returns when the byte at @pos was written. @file must have @joined. */
const struct file_growth *code_file_growth_at(const struct code_file *file,
					      const u8 *pos);

#endif
