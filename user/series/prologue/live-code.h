/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SERIES_PROLOGUE_LIVE_CODE_H
#define JITPROF_SERIES_PROLOGUE_LIVE_CODE_H

#include "name/codemap/codemap.h"

/*
 * The part of a code map that can still name a sample from @time on, and so must be
 * carried into the next recording of a series. It is the living processes' code and
 * mappings, and what their ancestors had at the time of each fork.
 */
struct live_code {
	u64 time;
	/* For each space that matters, the times at which a lookup can reach the space. */
	GHashTable *windows;
	GHashTable *pids; /* the set of those spaces' pids */
};

/* @living is a table by pid. */
void live_code_init(struct live_code *live, struct codemap *map,
		    GHashTable *living, u64 time);
void live_code_exit(struct live_code *live);

/* Returns the live ones among @space's @spans, oldest first. */
GPtrArray *live_code_spans(const struct live_code *live,
			   const struct space *space, struct spans *spans);

static inline bool live_code_has(const struct live_code *live,
				 const struct space *space)
{
	return g_hash_table_contains(live->windows, space);
}

#endif
