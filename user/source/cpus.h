/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SOURCE_CPUS_H
#define JITPROF_SOURCE_CPUS_H

#include "base/types.h"

/* The kernel's list of the CPUs that are "online" or "present", or NULL. Free it with g_free(). */
char *cpus_list(const char *which);

/*
 * A CPU that goes offline loses its perf events for good, and nothing reports that. A suspend does
 * it to all CPUs but one, unseen. A canary is an event that only counts time, and so shows it.
 */
struct canary {
	int fd; /* or -1 */
	u64 count;
	u64 seen_alive; /* when that was read */
};

/* Returns false if the CPU is offline. */
bool canary_open(struct canary *canary, int cpu);
bool canary_is_alive(struct canary *canary);
void canary_close(struct canary *canary);

#endif
