/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_JOURNAL_REPLAY_H
#define JITPROF_JOURNAL_REPLAY_H

#include "journal/reader.h"
#include "journal/writer.h"

/*
 * Passes over a journal's own records in the order in which they were written, without those of its
 * prologue. Outside samples come last. A sample's record lasts only until the function that gets it
 * returns.
 *
 * The first two return false if they came to samples that cannot be unpacked, and stopped there.
 */

typedef void replay_fn(void *context, const struct jitprof_record *record);

#define REPLAY_BATCH 32
/* @count is from 1 to REPLAY_BATCH. */
typedef void replay_batch_fn(void *context,
			     const struct jitprof_sample_record *const *samples,
			     u32 count);

bool journal_replay(const struct journal *journal, replay_fn *take,
		    void *context);
/* Gives only the samples whose times are at least @from and less than @until. */
bool journal_replay_samples(const struct journal *journal, u64 from, u64 until,
			    replay_batch_fn *take, void *context);

/*
 * Writes @others, which begin with the start record, and all of the journal's samples to @to. Those
 * of @others that are the journal's own keep their places among the samples. @substitutes may be NULL,
 * or maps some of @others to the records to write in their places. Returns -1 after fail().
 */
int journal_rewrite(const struct journal *journal, const GPtrArray *others,
		    GHashTable *substitutes, struct journal_writer *to);

#endif
