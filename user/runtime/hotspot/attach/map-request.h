/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_ATTACH_MAP_REQUEST_H
#define JITPROF_RUNTIME_HOTSPOT_ATTACH_MAP_REQUEST_H

#include <sys/types.h>

/*
 * Asks a JVM for its perf map. The rings may fill before a JVM answers, so a helper process asks.
 * The helper is the reader's program started afresh, and so has none of the reader's threads, locks
 * or counters.
 */
#define MAP_REQUEST_PROGRAM "jitprof-ask-jvm"

/* Returns the helper's pid, or 0. The helper exits with 0 if the JVM has written its map. */
pid_t map_request_begin(pid_t jvm);
/* The helper's main function. */
int map_request_main(const char *jvm);

#endif
