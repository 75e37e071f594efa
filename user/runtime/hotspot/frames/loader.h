/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_FRAMES_LOADER_H
#define JITPROF_RUNTIME_HOTSPOT_FRAMES_LOADER_H

#include "runtime/hotspot/vm/tables.h"

/*
 * Identifies the loader of a class, to distinguish the loader from earlier loaders at the same
 * address.
 */
struct loader {
	u64 serial; /* differs from loader to loader, or is 0 */
	bool is_permanent; /* the class is never unloaded */
};

struct loader loader_of(const struct hotspot *vm, u64 class);

#endif
