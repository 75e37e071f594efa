/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SERIES_EXCERPT_H
#define JITPROF_SERIES_EXCERPT_H

#include "journal/writer.h"
#include "name/loads/files.h"
#include "series/carried.h"

/*
 * A runtime's file, less what no longer matters. It ends as the file does, also in the middle
 * of a record, since the next journal's bytes of that file follow it.
 */
struct excerpt {
	struct carried *carried;
	const struct code_file *file;
	struct journal_writer *out;
	GByteArray *chunk; /* a struct journal_file that is being filled */
	bool has_begun;
};

void excerpts_write(struct carried *carried, struct journal_writer *out);

/* Keeps @size bytes in place of those at @pos in the file. */
void excerpt_add_as(struct excerpt *excerpt, const void *pos, const void *bytes,
		    size_t size);
/* Keeps the file from @pos on, where it has no whole record. */
void excerpt_add_rest(struct excerpt *excerpt, const u8 *pos);

static inline void excerpt_add(struct excerpt *excerpt, const void *pos,
			       size_t size)
{
	excerpt_add_as(excerpt, pos, pos, size);
}

/* One for each format. */
void excerpt_jitdump(struct excerpt *excerpt);
void excerpt_extras(struct excerpt *excerpt);
void excerpt_perf_map(struct excerpt *excerpt);
void excerpt_agent_log(struct excerpt *excerpt);

#endif
