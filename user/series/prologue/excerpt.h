/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SERIES_PROLOGUE_EXCERPT_H
#define JITPROF_SERIES_PROLOGUE_EXCERPT_H

/*
 * An excerpt is the part of a runtime's file that goes into a prologue: the records that can
 * still help to name a sample. An excerpt ends exactly as the file does, even in the middle of
 * a record, because the next journal continues with the file's next bytes.
 */

#include "journal/writer.h"
#include "name/loads/files.h"
#include "series/prologue/carried.h"

struct excerpt {
	struct carried *carried;
	const struct code_file *file;
	struct journal_writer *out;
	GByteArray *chunk; /* a struct journal_file that is being filled */
	bool has_begun;
};

void excerpts_write(struct carried *carried, struct journal_writer *out);

/* Adds @size @bytes to the excerpt, as a replacement for the file's bytes at @pos. */
void excerpt_add_as(struct excerpt *excerpt, const void *pos, const void *bytes,
		    size_t size);
/* Adds the unfinished record that begins at @pos and ends the file. */
void excerpt_add_rest(struct excerpt *excerpt, const u8 *pos);

static inline void excerpt_add(struct excerpt *excerpt, const void *pos,
			       size_t size)
{
	excerpt_add_as(excerpt, pos, pos, size);
}

/* Each of these chooses the records of one format. */
void excerpt_jitdump(struct excerpt *excerpt);
void excerpt_extras(struct excerpt *excerpt);
void excerpt_perf_map(struct excerpt *excerpt);
void excerpt_agent_log(struct excerpt *excerpt);

#endif
