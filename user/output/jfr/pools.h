/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_JFR_POOLS_H
#define JITPROF_OUTPUT_JFR_POOLS_H

#include "output/jfr/keys.h"

/* Writes JFR's checkpoint event, which has the pools of constants that samples refer to. */

enum jfr_state {
	/* The only state that async-profiler's converter counts as CPU time */
	JFR_STATE_DEFAULT,
	JFR_STATE_RUNNABLE,
	JFR_STATE_SLEEPING,
	JFR_STATE_PREEMPTED,
	JFR_STATE_UNINTERRUPTIBLE,
	JFR_STATE_UNMOUNTED,
	JFR_STATE_PINNED,
	JFR_STATES
};

void jfr_put_pools(GString *out, const struct profile *profile,
		   struct jfr_keys *keys);

#endif /* JITPROF_OUTPUT_JFR_POOLS_H */
