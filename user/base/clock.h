/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_BASE_CLOCK_H
#define JITPROF_BASE_CLOCK_H

#include <time.h>

#include "base/types.h"

/* Units of time, and the clocks that the project reads. Times are in nanoseconds. */

#define NSEC_PER_USEC 1000ULL
#define NSEC_PER_MSEC 1000000ULL
#define NSEC_PER_SEC 1000000000ULL
#define TIME_NEVER (~0ULL)

static inline u64 timespec_ns(const struct timespec *time)
{
	return time->tv_sec * NSEC_PER_SEC + time->tv_nsec;
}

static inline u64 clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return timespec_ns(&now);
}

/* Reads the counter that gives the times in a jitdump with JITDUMP_FLAG_CPU_COUNTER. */
static inline u64 cpu_counter(void)
{
#ifdef __aarch64__
	u64 count;

	__asm__ volatile("mrs %0, cntvct_el0" : "=r"(count));
	return count;
#else
	return __builtin_ia32_rdtsc();
#endif
}

static inline u64 monotonic_ns(void)
{
	return clock_ns(CLOCK_MONOTONIC);
}

#endif /* JITPROF_BASE_CLOCK_H */
