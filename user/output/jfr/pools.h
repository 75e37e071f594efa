/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_JFR_POOLS_H
#define JITPROF_OUTPUT_JFR_POOLS_H

#include "profile/profile.h"

/* The only state that async-profiler's converter counts as CPU time. */
#define JFR_STATE_DEFAULT 0

/* Key 0 reads as null. */
static inline u32 jfr_key(u32 id)
{
	return id + 1;
}

u32 *jfr_thread_keys(const struct profile *profile);
void jfr_put_pools(GString *out, const struct profile *profile,
		   const u32 *thread_keys);

#endif /* JITPROF_OUTPUT_JFR_POOLS_H */
