/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_FRAMES_REGIONS_H
#define JITPROF_NAME_FRAMES_REGIONS_H

#include "name/codemap/codemap.h"

/* Fills the profile's address map with what the namer finds; see profile/address-map.h. */
struct regions;

struct regions *regions_create(struct address_map *map);
void regions_destroy(struct regions *regions);

/* Apply all of a journal's records before naming any address. They must outlive the address map. */
void regions_apply(struct regions *regions,
		   const struct jitprof_record *record);
/*
 * Records that @addr was in @span during @valid. @span is code, a mapped file, or NULL for neither.
 */
void regions_add(struct regions *regions, const struct space *space, u64 addr,
		 struct window valid, const struct span *span, bool is_code);

#endif
