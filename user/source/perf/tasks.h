/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SOURCE_PERF_TASKS_H
#define JITPROF_SOURCE_PERF_TASKS_H

#include "source/perf/rings.h"

/*
 * Process events: fork, exec, names, exit, executable mappings and, on request, context switches. A
 * module cannot get them, so the events come through libperf whatever the samples' source.
 */

int task_events_open(struct perf_rings *rings, const struct target *target,
		     bool with_switches);
void task_events_drain(struct perf_rings *rings, record_fn *emit,
		       void *context);

#endif /* JITPROF_SOURCE_PERF_TASKS_H */
