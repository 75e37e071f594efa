/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_JFR_SAMPLES_H
#define JITPROF_OUTPUT_JFR_SAMPLES_H

#include "profile/profile.h"

void jfr_put_samples(GString *out, const struct profile *profile,
		     const u32 *thread_keys);

#endif
