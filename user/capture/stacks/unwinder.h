/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_STACKS_UNWINDER_H
#define JITPROF_CAPTURE_STACKS_UNWINDER_H

#include "capture/recorder/recorder.h"
#include "runtime/live.h"

/*
 * Turns copies of stacks into frames as they come, and follows each process's code to that
 * end. A sample whose code is still in a runtime's buffer is journalled as far as it goes,
 * and its copy waits to amend it.
 */
struct unwinder;

struct unwinder *unwinder_create(struct recorder *recorder,
				 const struct live_runtimes *live);
void unwinder_destroy(struct unwinder *unwinder);

/* How long the next drain may wait. */
int unwinder_patience_ms(const struct unwinder *unwinder);
/* After a drain, and before its records. */
void unwinder_catch_up(struct unwinder *unwinder);
/* Each record in turn, before the processes have it. */
void unwinder_apply(struct unwinder *unwinder,
		    const struct jitprof_record *record);
/* @fd stays the caller's. */
void unwinder_follow_dump(struct unwinder *unwinder,
			  const struct process *process, int fd);
/* @sample has a copy of its stack. */
void unwinder_write_sample(struct unwinder *unwinder,
			   const struct process *process,
			   const struct jitprof_sample_record *sample);
void unwinder_finish_process(struct unwinder *unwinder,
			     const struct process *process);
/* A new journal has begun at @time. The samples of the last can no longer be amended. */
void unwinder_renew(struct unwinder *unwinder, u64 time);

#endif
