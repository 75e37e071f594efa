/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_JOURNAL_READER_H
#define JITPROF_JOURNAL_READER_H

/* Opens a journal and its prologue, validates the records, and iterates over them. */

#include "base/folder.h"
#include "base/pages.h"
#include "journal/format.h"

/* A journal in memory. Every record before @end is sound. */
struct journal {
	GBytes *bytes;
	const struct journal_start *start;
	const u8 *end;
	GBytes *prologue; /* or NULL */
	/* The prologue's records, and then the journal's own apart from its samples */
	GPtrArray *others;
	size_t nr_samples;
	u64 latest_sample; /* the time of the latest sample, or 0 */
	/*
	 * By file number, the mappings that replace the bytes of some JOURNAL_FILE records; or
	 * NULL.
	 */
	GHashTable *mapped_files;
	bool damaged; /* something other than a torn record follows @end */
	bool lacks_prologue; /* the prologue is missing or incomplete */
};

enum journal_state {
	JOURNAL_ABSENT,
	JOURNAL_IDLE,
	JOURNAL_BUSY, /* still being recorded */
};

enum journal_state journal_probe(int dir_fd);
int journal_open(struct journal *journal, const struct folder *dir);
int journal_open_bytes(struct journal *journal, GBytes *bytes,
		       const char *name);
void journal_close(struct journal *journal);

static inline const struct jitprof_record *journal_next(
	const struct jitprof_record *record)
{
	pages_look_ahead(record);
	return (const void *)((const u8 *)record + record->size);
}

#define journal_for_each(journal, pos)          \
	for ((pos) = &(journal)->start->record; \
	     (const u8 *)(pos) < (journal)->end; (pos) = journal_next(pos))

/* Passes over the samples, which are nearly all of a long journal. */
#define journal_for_each_other(journal, pos)                       \
	for (guint i_ = 0; i_ < (journal)->others->len &&          \
			   ((pos) = (journal)->others->pdata[i_]); \
	     i_++)

#endif /* JITPROF_JOURNAL_READER_H */
