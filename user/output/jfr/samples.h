/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_JFR_SAMPLES_H
#define JITPROF_OUTPUT_JFR_SAMPLES_H

#include "output/jfr/keys.h"

/* Writes a JFR event for each of a profile's samples. */

/*
 * JFR's execution samples all weigh the same. Where another tool's do not, each gets as many events as it has
 * periods, and what is left over goes to the next sample.
 */
u64 jfr_execution_period(const struct profile *profile,
			 const struct event *event);

void jfr_put_samples(GString *out, const struct profile *profile,
		     struct jfr_keys *keys, u64 tick);

#endif
