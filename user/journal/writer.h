/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_JOURNAL_WRITER_H
#define JITPROF_JOURNAL_WRITER_H

/* Appends records to a journal, which is a file or is in memory. */

#include <glib.h>

#include "base/folder.h"
#include "journal/format.h"

struct journal_writer;

int journal_writer_create(const struct folder *dir, const char *name,
			  struct journal_writer **ret);
/* Exchanges the files of two writers. */
void journal_writer_swap(struct journal_writer *a, struct journal_writer *b);
/* Whether the writer's file is still in @dir. */
bool journal_writer_is_in(const struct journal_writer *writer,
			  const struct folder *dir);
/* Copies the writer's file into @dir, and continues in the copy. */
int journal_writer_restore(struct journal_writer *writer,
			   const struct folder *dir);
int journal_writer_close(struct journal_writer *writer);
/* Closes @writer without writing its buffer, because another process continues the file. */
void journal_writer_discard(struct journal_writer *writer);

/* A journal in memory, to which writing cannot fail. Closing the writer returns the bytes. */
struct journal_writer *journal_memory_create(void);
GBytes *journal_memory_close(struct journal_writer *writer);
/* Removes the records from a journal in memory, and returns them; or NULL if there are none. */
GBytes *journal_memory_take(struct journal_writer *writer);

/* A failure to append is reported by the next flush. */
void journal_append(struct journal_writer *writer,
		    const struct jitprof_record *record);
void journal_append_text(struct journal_writer *writer, const void *head,
			 size_t head_size, const char *text);
/* Adds a line to the summary. */
__attribute__((format(printf, 3, 4))) void journal_remark(
	struct journal_writer *writer, u64 time, const char *format, ...);
int journal_flush(struct journal_writer *writer);
/* Flushes unless the last flush was less than a quarter of a second ago. */
int journal_flush_if_due(struct journal_writer *writer);

#endif /* JITPROF_JOURNAL_WRITER_H */
