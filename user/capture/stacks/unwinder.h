/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_STACKS_UNWINDER_H
#define JITPROF_CAPTURE_STACKS_UNWINDER_H

#include "capture/recorder/recorder.h"
#include "process/proc.h"
#include "runtime/live.h"

/*
 * Unwinds the copies of stacks as they arrive, and follows each process's generated code for that
 * purpose. If the announcement of a sample's code is still in a runtime's buffer, the frames that
 * are known go to the journal. The copy is then queued, and is unwound again later to amend the
 * sample.
 */
struct unwinder;

/* At most @max_threads unwind at once, the caller among them. @live is NULL for an import. */
struct unwinder *unwinder_create(struct recorder *recorder,
				 const struct live_runtimes *live,
				 u32 max_threads);
void unwinder_destroy(struct unwinder *unwinder);

/* How long the next drain may wait. */
int unwinder_patience_ms(const struct unwinder *unwinder);
/* How old a sample must be, in nanoseconds, for the jitdumps to have all code from before it. */
u64 unwinder_delay(const struct unwinder *unwinder);
/* Call this function after a drain, and before the drained records are applied. */
void unwinder_catch_up(struct unwinder *unwinder);
/*
 * Calls @write for each of @records, which are in order of time, while other threads may unwind the
 * samples that are still to come. @write must call unwinder_pause() before it changes a process or
 * a runtime.
 */
void unwinder_write_batch(struct unwinder *unwinder,
			  struct jitprof_record **records, size_t count,
			  record_fn *write, void *context);
void unwinder_pause(struct unwinder *unwinder);
/* Call this function for each record, before the record is applied to the processes. */
void unwinder_apply(struct unwinder *unwinder,
		    const struct jitprof_record *record);
/* Follows the jitdump of @fd. The descriptor stays the caller's. */
void unwinder_follow_dump(struct unwinder *unwinder,
			  const struct process *process, int fd,
			  bool is_written_late);
/* @sample has a copy of its stack. */
void unwinder_write_sample(struct unwinder *unwinder,
			   const struct process *process,
			   const struct jitprof_sample_record *sample);
void unwinder_finish_process(struct unwinder *unwinder,
			     const struct process *process);
/*
 * A new journal has begun at @time. The samples of the previous journal can no longer be amended.
 */
void unwinder_begin_journal(struct unwinder *unwinder, u64 time);

#endif
