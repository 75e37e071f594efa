/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_WORKLOADS_LIB_STINT_H
#define JITPROF_WORKLOADS_LIB_STINT_H

#include "base/clock.h"

/*
 * A stretch of work that is sure to get samples. CPU time alone does not ensure that: while a busy
 * host holds up a guest, the guest's clocks go on, but no timer interrupts the thread.
 */

/*
 * The kernel's id for the calling thread's user time, which has no name in the headers. The clock
 * advances by one tick for each timer tick that interrupts the thread in user mode.
 */
#define CLOCK_THREAD_USER_TICKS ((clockid_t)-3)

struct stint {
	u64 cpu_end;
	u64 ticks_end;
};

static inline struct stint stint_begin(u64 nanoseconds)
{
	return (struct stint){
		clock_ns(CLOCK_THREAD_CPUTIME_ID) + nanoseconds,
		clock_ns(CLOCK_THREAD_USER_TICKS) + nanoseconds,
	};
}

static inline bool stint_is_over(struct stint stint)
{
	return clock_ns(CLOCK_THREAD_CPUTIME_ID) >= stint.cpu_end &&
	       clock_ns(CLOCK_THREAD_USER_TICKS) >= stint.ticks_end;
}

#endif /* JITPROF_WORKLOADS_LIB_STINT_H */
