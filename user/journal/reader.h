/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_JOURNAL_READER_H
#define JITPROF_JOURNAL_READER_H

/* Opens a journal and its prologue, and validates the records. */

#include "base/folder.h"
#include "journal/block-index.h"
#include "journal/format.h"

/* The samples of an imported file, which stay in that file and are translated when they are replayed. */
struct outside_samples {
	/* Gives all the samples, in order of time. None has a copy of its stack. */
	void (*replay)(struct outside_samples *samples,
		       void (*take)(void *context,
				    struct jitprof_record *record),
		       void *context);
	void (*destroy)(struct outside_samples *samples);
};

/* A journal in memory. Every record before @end is sound. */
struct journal {
	GBytes *bytes; /* the file in format 1; in format 2, what its blocks of records hold */
	struct block_index blocks; /* all zeros in format 1 */
	const struct journal_start *start;
	const u8 *end;
	GBytes *prologue; /* or NULL */
	GBytes *appendix; /* its records, or NULL; see appendix.h */
	/* The prologue's records, and then the journal's own apart from its samples */
	GPtrArray *others;
	size_t nr_samples;
	u64 latest_sample; /* the time of the latest sample, or 0 */
	u32 sampled_tags; /* see sample_tag_bit() */
	/*
	 * By file number, the mappings that replace the bytes of some JOURNAL_FILE records; or
	 * NULL.
	 */
	GHashTable *mapped_files;
	struct outside_samples
		*outside; /* or NULL; @nr_samples and the like include them */
	bool damaged; /* it could be read only up to some damage, which is not just a torn end */
	bool had_damage; /* its file or its prologue's, even if all of that could be repaired */
	/* How many samples the damage has cost. If @damaged, those after the damage may be uncounted. */
	u64 samples_damaged;
	bool lacks_prologue; /* the prologue is missing or incomplete */
	/* Closing sets this, so that naming reads source maps from their files; otherwise NULL. */
	struct script_owners *script_owners;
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
/* Gives back the memory of a part of a record. Nothing may read that part afterwards. */
void journal_discard(const struct journal *journal, const void *part,
		     size_t size);

/* Leaves out the samples, which are nearly all of a long journal; replay.h gives those. */
#define journal_for_each_other(journal, pos)                       \
	for (guint i_ = 0; i_ < (journal)->others->len &&          \
			   ((pos) = (journal)->others->pdata[i_]); \
	     i_++)

#endif /* JITPROF_JOURNAL_READER_H */
