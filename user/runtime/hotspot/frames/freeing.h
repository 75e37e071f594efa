/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_FRAMES_FREEING_H
#define JITPROF_RUNTIME_HOTSPOT_FRAMES_FREEING_H

#include "runtime/hotspot/frames/counters.h"

#define FREEING_COUNTERS 3

/*
 * Tracks since when a JVM has replaced no compiled method that was still running then. Code that
 * is read now is the code that any sample since that time was in.
 */
struct freeing {
	const struct hotspot *vm;
	/* Their sum changes between a method's last use and its being freed. An address may be 0. */
	u64 counters[FREEING_COUNTERS];
	bool takes_two_steps; /* the sum must rise by two */
	u8 width;
	int sweeper; /* a descriptor of the statistics of the thread that frees code, or -1 */
	u64 value;
	u64 last_change; /* when @value was first seen */
	/* If these addresses are not 0, freed code can be replaced only once their sum changes too. */
	u64 pause_ends[FREEING_COUNTERS];
	u64 last_pause_end;
	u64 quiet_since; /* TIME_NEVER if that cannot be known */
};

void freeing_init(struct freeing *freeing, const struct hotspot *vm);
void freeing_exit(struct freeing *freeing);
/* Call this function once the JVM runs Java code. */
void freeing_begin(struct freeing *freeing, u32 pid,
		   const struct jvm_counters *counters,
		   const struct jvm_history *early);
/* Brings @quiet_since up to now. */
void freeing_look(struct freeing *freeing);

#endif
