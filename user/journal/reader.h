/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_JOURNAL_READER_H
#define JITPROF_JOURNAL_READER_H

#include <glib.h>

#include "journal/format.h"

/* A journal in memory. Every record before @end is sound. */
struct journal {
	GMappedFile *file;
	const struct journal_start *start;
	const u8 *end;
	bool damaged; /* something other than a torn record follows @end */
};

enum journal_state {
	JOURNAL_ABSENT,
	JOURNAL_IDLE,
	JOURNAL_BUSY, /* still being recorded */
};

enum journal_state journal_probe(int dir_fd);
int journal_open(struct journal *journal, const char *dir);
int journal_open_fd(struct journal *journal, int fd, const char *name);
void journal_close(struct journal *journal);

#define journal_for_each(journal, pos)           \
	for ((pos) = &(journal)->start->record;  \
	     (const u8 *)(pos) < (journal)->end; \
	     (pos) = (const void *)((const u8 *)(pos) + (pos)->size))

#endif /* JITPROF_JOURNAL_READER_H */
