/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_LOADS_MODULE_H
#define JITPROF_NAME_LOADS_MODULE_H

#include "journal/reader.h"
#include "name/codemap/codemap.h"

/* Adds the code events that the kernel module has stamped to the code map. */

void module_loads_add(struct codemap *map, const struct journal *journal,
		      u64 skew);

#endif /* JITPROF_NAME_LOADS_MODULE_H */
