/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_LOADS_PERF_MAP_H
#define JITPROF_NAME_LOADS_PERF_MAP_H

#include "name/codemap/codemap.h"
#include "name/loads/files.h"
#include "name/quality/quality.h"

/* Adds the functions that a perf map lists to the code map. */

void perf_map_loads_add(struct codemap *map, const struct code_file *file,
			struct quality *quality);

#endif
