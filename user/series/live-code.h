/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SERIES_LIVE_CODE_H
#define JITPROF_SERIES_LIVE_CODE_H

#include "name/codemap/codemap.h"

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
void live_code_init(struct standing *standing, struct codemap *map,
		    GHashTable *living, u64 time);
void live_code_exit(struct standing *standing);

/* Returns those of @space's @spans that stand, oldest first. */
GPtrArray *live_code_spans(const struct standing *standing,
			   const struct space *space, struct spans *spans);

static inline bool live_code_has(const struct standing *standing,
				 const struct space *space)
{
	return g_hash_table_contains(standing->windows, space);
}

#endif
