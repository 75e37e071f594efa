/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_JFR_SAMPLES_H
#define JITPROF_OUTPUT_JFR_SAMPLES_H

#include "output/jfr/keys.h"

/* Writes a JFR event for each of a profile's samples. */

void jfr_put_samples(GString *out, const struct profile *profile,
		     struct jfr_keys *keys, u64 tick);

#endif
