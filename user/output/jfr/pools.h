/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_JFR_POOLS_H
#define JITPROF_OUTPUT_JFR_POOLS_H

#include "profile/profile.h"

enum jfr_state {
	JFR_STATE_DEFAULT, /* the only one that async-profiler's converter takes for CPU time */
	JFR_STATE_RUNNABLE,
	JFR_STATE_SLEEPING,
	JFR_STATE_PREEMPTED,
	JFR_STATE_UNINTERRUPTIBLE,
	JFR_STATES
};

/* Key 0 reads as null. */
static inline u32 jfr_key(u32 id)
{
	return id + 1;
}

u32 *jfr_thread_keys(const struct profile *profile);
void jfr_put_pools(GString *out, const struct profile *profile,
		   const u32 *thread_keys);

#endif /* JITPROF_OUTPUT_JFR_POOLS_H */
