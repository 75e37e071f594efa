/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SOURCE_CPUS_H
#define JITPROF_SOURCE_CPUS_H

#include <sys/types.h>

#include "base/types.h"

/* Tells which CPUs are online, and whether a CPU has been offline. */

/* The kernel's list of the CPUs that are "online" or "present", or NULL. Free it with g_free(). */
char *cpus_list(const char *which);

/* Opens a perf event that counts only the time for which it is enabled. Returns a descriptor, or -1. */
int dummy_event_open(pid_t tid, int cpu);

/*
 * A CPU that goes offline loses its perf events for good, and nothing reports the loss. A suspend
 * briefly takes all CPUs but one offline. A canary is a perf event that only counts time, so the
 * loss shows when the canary's count stops.
 */
struct canary {
	int fd; /* or -1 */
	u64 count;
	u64 seen_alive; /* when @count was last seen to advance */
};

/* Returns false if the CPU is offline. */
bool canary_open(struct canary *canary, int cpu);
bool canary_is_alive(struct canary *canary);
void canary_close(struct canary *canary);

#endif
