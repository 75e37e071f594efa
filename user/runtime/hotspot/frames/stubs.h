/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_FRAMES_STUBS_H
#define JITPROF_RUNTIME_HOTSPOT_FRAMES_STUBS_H

#include "runtime/hotspot/frames/variables.h"

/*
 * Finds the names of the routines that HotSpot generates at its start, such as those that copy
 * arrays. Many of those stubs share one blob.
 */

struct stub {
	u64 start;
	u64 end;
	u64 name; /* its address */
};

struct stubs {
	const struct hotspot *vm;
	const struct variables *variables;
	bool was_sought;
	u32 searched; /* how many entries the search has read */
	u64 list; /* the address of the variable that points to the newest stub, or 0 */
};

/* Returns the stubs that lie between @start and @end, as an array of struct stub. */
GArray *stubs_within(struct stubs *stubs, u64 start, u64 end);

#endif
