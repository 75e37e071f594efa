/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SOURCE_TRACEPOINTS_H
#define JITPROF_SOURCE_TRACEPOINTS_H

#include "source/counters.h"

/* Looks up the kernel's tracepoints and their formats in tracefs. */

/*
 * Appends a counter of period 1 for each tracepoint that matches the glob "SUBSYSTEM:NAME". May
 * fail().
 */
int tracepoints_find(const char *pattern, GArray *counters);
/* tracefs's events/header_page, to be freed with free(); or NULL. */
char *tracepoints_page_format(void);
/* Returns 0 if @format, a tracepoint's format file, has no id. */
u64 tracepoint_id(const char *format);

#endif
