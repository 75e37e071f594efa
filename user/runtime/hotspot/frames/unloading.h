/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_FRAMES_UNLOADING_H
#define JITPROF_RUNTIME_HOTSPOT_FRAMES_UNLOADING_H

#include "runtime/hotspot/frames/counters.h"

/*
 * Tracks since when a JVM has unloaded no class. A method that a sample found on a stack keeps its
 * memory until its class is unloaded, so the method may be read at any time before the unloading.
 * Redefining a class frees methods too, at a safepoint, and the JVM has no public count of
 * redefinitions.
 */
struct unloading {
	const struct hotspot *vm;
	/* The address of a counter that changes before methods are freed; or 0 */
	u64 counter;
	u8 width;
	/*
	 * Whether the counter is the number of unloaded classes. Otherwise it is the number of
	 * collections begun, which vouches only for methods that were in use after the counter last
	 * changed.
	 */
	bool counts_classes;
	u64 value;
	u64 last_seen; /* when classes were last found to have been unloaded; or 0 */
	/* No class has been unloaded since this time; TIME_NEVER if the JVM cannot be read */
	u64 quiet_since;

	u64 safepoint_counter; /* the counter's address, or 0 */
	u64 safepoints;
	/* No safepoint has happened since this time; TIME_NEVER if safepoints are not counted */
	u64 running_since;
	/* The JVM is likely to redefine classes, so each safepoint counts as an unloading */
	bool redefines;
};

void unloading_init(struct unloading *unloading, const struct hotspot *vm);
/* Call this function once the JVM runs Java code. */
void unloading_begin(struct unloading *unloading,
		     const struct jvm_counters *counters,
		     const struct jvm_history *early);
/* Brings @quiet_since up to now. */
void unloading_look(struct unloading *unloading);

#endif
