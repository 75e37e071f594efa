/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_FRAMES_VARIABLES_H
#define JITPROF_RUNTIME_HOTSPOT_FRAMES_VARIABLES_H

#include <glib.h>

#include "runtime/hotspot/vm/tables.h"

/* Searches the variables of libjvm.so for one that the JVM's tables do not list. */

/* The range of the variables that start out as zeros. */
struct variables {
	u64 start;
	u64 size;
};

/* Returns the address of a variable whose value @is_wanted accepts, or 0. */
u64 variables_find(const struct hotspot *vm, const struct variables *variables,
		   bool (*is_wanted)(void *context, u64 value), void *context);

#endif
