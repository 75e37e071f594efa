/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_JFR_POOLS_H
#define JITPROF_OUTPUT_JFR_POOLS_H

#include "output/jfr/keys.h"

enum jfr_state {
	JFR_STATE_DEFAULT, /* the only one that async-profiler's converter takes for CPU time */
	JFR_STATE_RUNNABLE,
	JFR_STATE_SLEEPING,
	JFR_STATE_PREEMPTED,
	JFR_STATE_UNINTERRUPTIBLE,
	JFR_STATES
};

void jfr_put_pools(GString *out, const struct profile *profile,
		   struct jfr_keys *keys);

#endif /* JITPROF_OUTPUT_JFR_POOLS_H */
