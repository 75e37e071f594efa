/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_JOURNAL_WRITER_H
#define JITPROF_JOURNAL_WRITER_H

#include <glib.h>

#include "journal/format.h"

struct journal_writer;

int journal_writer_create(const char *dir, struct journal_writer **ret);
int journal_writer_close(struct journal_writer *writer);

/* One in memory, which cannot fail. Closing it gives its bytes. */
struct journal_writer *journal_memory_create(size_t likely_size);
GBytes *journal_memory_close(struct journal_writer *writer);

/* A failure to append is reported by the next flush. */
void journal_append(struct journal_writer *writer,
		    const struct jitprof_record *record);
void journal_append_text(struct journal_writer *writer, const void *head,
			 size_t head_size, const char *text);
/* Adds a line to the summary. */
void journal_remark(struct journal_writer *writer, u64 time, const char *text);
int journal_flush(struct journal_writer *writer);

#endif /* JITPROF_JOURNAL_WRITER_H */
