/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _JITPROF_EVENT_H
#define _JITPROF_EVENT_H

#include <uapi/linux/jitprof.h>

struct perf_event_attr;

int jitprof_event_describe(struct perf_event_attr *attr,
			   const struct jitprof_counter *req);

#endif /* _JITPROF_EVENT_H */
