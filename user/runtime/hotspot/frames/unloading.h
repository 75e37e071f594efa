/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_FRAMES_UNLOADING_H
#define JITPROF_RUNTIME_HOTSPOT_FRAMES_UNLOADING_H

#include "runtime/hotspot/vm/tables.h"

/*
 * Since when a JVM has unloaded no class. A method that a sample found on a stack keeps its
 * memory until its class is unloaded, so it may be read at any time before that. Redefining a
 * class frees methods too, at a safepoint, and the JVM has no public count of that.
 */
struct unloading {
	const struct hotspot *vm;
	u64 counter; /* the address of a number that changes first; or 0 */
	u8 width;
	/*
	 * That is the number of classes unloaded. Or else it is the number of collections begun,
	 * which vouches only for methods that were in use after it last changed.
	 */
	bool counts_classes;
	u64 value;
	u64 last_seen; /* when classes were last found to have been unloaded; or 0 */
	u64 quiet_since; /* TIME_NEVER if the JVM cannot be read */

	u64 safepoint_counter; /* its address, or 0 */
	u64 safepoints;
	u64 running_since; /* without a safepoint; TIME_NEVER if those are not counted */
	bool redefines; /* or is likely to, so each safepoint counts as an unloading */
};

void unloading_init(struct unloading *unloading, const struct hotspot *vm);
/* Once the JVM runs Java. */
void unloading_find_counter(struct unloading *unloading, u32 pid);
/* Brings @quiet_since up to now. */
void unloading_look(struct unloading *unloading);

#endif
