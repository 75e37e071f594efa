/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_LISTINGS_UNIT_H
#define JITPROF_NAME_LISTINGS_UNIT_H

#include "name/listings/files.h"
#include "name/listings/listings.h"

/* A piece of code that samples have hit, and how it becomes a listing. */

/* The samples at one offset. A caller's offset is that of the last byte of its call. */
struct hit {
	u64 self;
	u64 below;
	GHashTable *callees; /* their samples, by function; or NULL */
	const struct sample *last_counted;
};

struct unit {
	struct listing *listing;
	GHashTable *
		hits; /* by offset, which for a file counts from the file's start */
	const struct sample *last_counted;
	bool is_wanted;
	u32 machine;

	/* Generated code has these. The second may be a sighting with more frames than the first. */
	struct jit_code *jit;
	struct jit_code *described;
	struct space *space;
	u64 time; /* at which the code ran */

	/* Native code has these. The kernel has neither kind. */
	const struct region *region;
	u64 offset; /* of some hit */
};

/* Returns the file of @region, which may be unusable. */
struct listed_file *listings_file(struct listings *listings,
				  const struct recording *recording,
				  const struct region *region);
/* Fills in the instructions of @unit's listing, or why there are none. */
void unit_list(struct unit *unit, struct listings *listings,
	       struct recording *recording);

#endif
