/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_ROTATE_STANDING_H
#define JITPROF_ROTATE_STANDING_H

#include "name/codemap.h"

/*
 * What of a code map can still name a sample from some time on: the living processes' code
 * and mappings, and what their ancestors had when they forked.
 */
struct standing {
	u64 time;
	GHashTable *
		windows; /* by space that matters: the times at which it is asked */
	GHashTable *pids; /* the set of theirs */
};

/* @living is a table by pid. */
void standing_init(struct standing *standing, struct codemap *map,
		   GHashTable *living, u64 time);
void standing_exit(struct standing *standing);

/* Returns those of @space's @spans that stand, oldest first. */
GPtrArray *standing_spans(const struct standing *standing,
			  const struct space *space, struct spans *spans);

static inline bool standing_has(const struct standing *standing,
				const struct space *space)
{
	return g_hash_table_contains(standing->windows, space);
}

#endif
