/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SOURCE_PERF_BREADTH_H
#define JITPROF_SOURCE_PERF_BREADTH_H

#include "source/target.h"

/*
 * Chooses how perf's events follow running processes. An event takes a descriptor for each thread
 * and CPU, and then sees nothing else. For a large target that is too many, so the event is opened
 * once for each CPU, where it sees all processes.
 */

/* Whether @target is large, and the user may both profile it and watch whole CPUs. */
bool breadth_wants_cpus(const struct target *target);

#endif /* JITPROF_SOURCE_PERF_BREADTH_H */
