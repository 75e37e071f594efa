/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_ATTACH_MAP_REQUEST_H
#define JITPROF_RUNTIME_HOTSPOT_ATTACH_MAP_REQUEST_H

#include <sys/types.h>

/*
 * Asking a JVM for its perf map. A JVM may take longer to answer than the rings last, so a helper
 * asks. That is the reader started afresh, which has none of its threads, locks or counters.
 */
#define MAP_REQUEST_PROGRAM "jitprof-ask-jvm"

/* Returns the helper's pid, or 0. It exits with 0 if the JVM has written its map. */
pid_t map_request_begin(pid_t jvm);
/* The helper's whole work. */
int map_request_main(const char *jvm);

#endif
