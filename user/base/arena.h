/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_BASE_ARENA_H
#define JITPROF_BASE_ARENA_H

#include "base/types.h"

/*
 * Memory for many small objects that are all freed at once. An object has no header, and never
 * moves. An arena of all zeros is empty.
 */
struct arena {
	struct arena_chunk *latest;
	size_t used; /* of the latest chunk */
};

/* Returns zeroed memory that is aligned to 8 bytes. */
void *arena_alloc(struct arena *arena, size_t size);
void *arena_copy(struct arena *arena, const void *bytes, size_t size);
void arena_exit(struct arena *arena);

#endif /* JITPROF_BASE_ARENA_H */
