/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_CODEMAP_LOOKUP_H
#define JITPROF_NAME_CODEMAP_LOOKUP_H

#include "name/codemap/codemap.h"

/*
 * Searches the code map for the JIT code and the mapping at an address of a process, at a given
 * time.
 */

/* Any of the spans may be NULL. @listed is code from a perf map. */
struct lookup_result {
	const struct span *code;
	const struct span *listed;
	const struct span *mapping;
	/* A sighting of @code that has the inlined frames that the announcement lacks */
	const struct span *details;
	/* A file's mapping was first seen after @code, and may have replaced it. */
	bool code_is_doubtful;
	bool listed_is_doubtful; /* another function had the address at about this time */
	/* @code is from a jitdump that had broken off, and nothing shows that it was still there. */
	bool is_unconfirmed;
	bool is_early; /* @code was loaded a moment later */
	/* The code was replaced at about this time, so the version that ran is unknown */
	bool was_replaced;
	bool is_unread; /* unwinding may have seen other instructions than those of @code */
};

/*
 * Narrows @same to the times for which the result is the same. @addr may be marked with
 * JOURNAL_SIGHTED.
 */
struct lookup_result codemap_lookup(struct space *space, u64 addr, u64 time,
				    struct window *same);
/*
 * Returns the announced code that begins at @addr, and that a runtime has told of at @time; or NULL. A
 * runtime may announce the code a moment after that.
 */
struct jit_code *codemap_new_code_at(struct space *space, u64 addr, u64 time);

#endif
