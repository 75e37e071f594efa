/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_LOCATIONS_H
#define JITPROF_OUTPUT_LOCATIONS_H

#include "profile/profile.h"

/* Divides a stack into locations, which are the steps of a stack in pprof and in OTLP. */

/* A frame, together with the frames that were inlined into it. */
struct location {
	const struct frame *const *frames; /* innermost first */
	u32 count;
};

GArray *locations_create(void);
/*
 * Fills @locations with those of @stack, innermost first. A cut stack ends in a location named
 * NAME_CUT. A stack with more than @max locations loses its outermost ones, and ends likewise; the
 * function then returns true.
 */
bool locations_of(const struct stack *stack, u32 max, GArray *locations);

/* Returns a table for the keys that location_key() makes. The table owns its keys. */
GHashTable *location_table_create(void);
/* The key points into the location's stack. */
GBytes *location_key(struct location location);

/* Returns the frame that the others were inlined into. */
static inline const struct frame *location_host(struct location location)
{
	return location.frames[location.count - 1];
}

#endif /* JITPROF_OUTPUT_LOCATIONS_H */
