/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SOURCE_EVENT_NAMES_H
#define JITPROF_SOURCE_EVENT_NAMES_H

#include "source/counters.h"

/* perf's names for software and hardware events. */

/* Sets the type, the config and the default period. The period of a clock is 0. */
bool event_name_parse(const char *name, struct counter *ret);
/* Returns the event's name, to be freed with g_free(). */
char *event_name_of(u32 type, u64 config);

#endif
