/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_JOURNAL_BLOCK_WRITER_H
#define JITPROF_JOURNAL_BLOCK_WRITER_H

#include <glib.h>

#include "journal/format.h"

/* Turns records into the bytes of a journal in format 2. */
struct block_writer;

/* The writer appends the file's bytes to @out, which the caller may empty between calls. */
struct block_writer *block_writer_create(GString *out);
void block_writer_destroy(struct block_writer *writer);

void block_writer_add(struct block_writer *writer,
		      const struct jitprof_record *record);
/* Ends the current blocks, so that the bytes so far hold every record. */
void block_writer_flush(struct block_writer *writer);
/* The same, and adds the last parity. No record may follow. */
void block_writer_finish(struct block_writer *writer);

struct journal_block;

/* Appends an appendix to @out. @place has the offset and the counts that a next block would have. */
void block_write_appendix(GString *out, const struct journal_block *place,
			  const GPtrArray *records);

/* Computes what the field @checksum of a whole block must hold. */
u32 block_checksum(const struct journal_block *block);

#endif
