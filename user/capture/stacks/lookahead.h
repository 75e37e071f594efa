/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_STACKS_LOOKAHEAD_H
#define JITPROF_CAPTURE_STACKS_LOOKAHEAD_H

#include "capture/recorder/recorder.h"
#include "capture/stacks/walker.h"
#include "process/proc.h"

/*
 * Walks the stacks of a large batch on several threads, ahead of the main thread, which writes the
 * records in their order. The journal is the same as if the main thread had walked them all.
 */
struct lookahead;

/* @states is a table from states.h. @max_threads includes the main thread. */
struct lookahead *lookahead_create(struct recorder *recorder,
				   GHashTable *states, u32 max_threads);
void lookahead_destroy(struct lookahead *ahead);

/*
 * Calls @write for each of @records, which are in order of time. Meanwhile other threads read the
 * processes, their states and their frame readers. So @write must call lookahead_pause() before it
 * changes any of those.
 */
void lookahead_write_batch(struct lookahead *ahead,
			   struct jitprof_record **records, size_t count,
			   u64 batch, record_fn *write, void *context);
/* Waits until the other threads are idle. They stay so until the current record is written. */
void lookahead_pause(struct lookahead *ahead);
/*
 * Returns the result of walking @order's sample, which lasts until the next call. The sample is walked
 * now unless another thread has done that.
 */
struct jitprof_sample_record *lookahead_walk(struct lookahead *ahead,
					     const struct walk_order *order);

#endif /* JITPROF_CAPTURE_STACKS_LOOKAHEAD_H */
