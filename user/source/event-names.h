/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SOURCE_EVENT_NAMES_H
#define JITPROF_SOURCE_EVENT_NAMES_H

#include "source/counters.h"

/* perf's names for software and hardware events. */

/* Sets the type, the config and the default period, or 0 for a clock. */
bool event_name_parse(const char *name, struct counter *ret);
/* Free it with g_free(). */
char *event_name_of(u32 type, u64 config);

#endif
