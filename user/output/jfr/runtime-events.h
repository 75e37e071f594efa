/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_JFR_RUNTIME_EVENTS_H
#define JITPROF_OUTPUT_JFR_RUNTIME_EVENTS_H

#include "output/jfr/keys.h"

/* Writes a profile's runtime events under the JDK's own types, whichever runtime they come from. */
void jfr_put_runtime_events(GString *out, const struct profile *profile,
			    struct jfr_keys *keys, u64 tick);

#endif
