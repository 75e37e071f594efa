/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_SLEEPERS_H
#define JITPROF_CAPTURE_SLEEPERS_H

#include "process/proc.h"
#include "process/processes.h"

/* Threads that are off their CPUs as a journal begins. Their waits would be missing from it. */
struct sleepers;

/* Tells of those in @pids that /proc shows, whose stacks are unknown. */
void sleepers_find(const GArray *pids, u64 time, record_fn *emit,
		   void *context);

/* These follow the threads, to tell a later journal of their stacks too. */
struct sleepers *sleepers_create(const GArray *counters);
void sleepers_destroy(struct sleepers *sleepers);
void sleepers_apply(struct sleepers *sleepers,
		    const struct jitprof_record *record);
/* Has each leave its CPU again at @time. It is forgotten, unless @emit applies that. */
void sleepers_repeat(struct sleepers *sleepers,
		     const struct processes *processes, u64 time,
		     record_fn *emit, void *context);

#endif
