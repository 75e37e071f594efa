/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_LOADS_EXTRAS_H
#define JITPROF_NAME_LOADS_EXTRAS_H

#include "name/codemap/codemap.h"
#include "name/loads/files.h"
#include "protocol/extras.h"

/*
 * Indexes the extras that libjitprof writes beside its jitdump: the notes on each load, and the
 * unloads.
 */

/* The map points into @file afterwards. */
void extras_index(struct codemap *map, const struct code_file *file);
/* Returns the record of @type that belongs to a jitdump's load, or NULL. */
const struct extras_record *extras_find(const struct codemap *map,
					enum extras_type type, u64 load_time,
					u64 load_index);

#endif
