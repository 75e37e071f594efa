// SPDX-License-Identifier: GPL-2.0-only

#include <string.h>

#include "base/arena.h"
#include "base/pages.h"

/* AddressSanitizer sees an overrun only if each object has a chunk of its own. */
#ifdef __SANITIZE_ADDRESS__
#define CHUNK_MAX 0UL
#else
#define CHUNK_MAX (8 * HUGE_PAGE_SIZE)
#endif

struct arena_chunk {
	struct arena_chunk *earlier;
	size_t size;
	u8 bytes[];
};

/* Chunks double in size, so that an arena with few objects stays small. */
static void add_chunk(struct arena *arena, size_t needed)
{
	size_t doubled = arena->latest ? 2 * arena->latest->size : 0;
	size_t size = MAX(needed, MIN(doubled, CHUNK_MAX));
	struct arena_chunk *chunk = g_malloc0(sizeof(*chunk) + size);

	pages_prefer_huge(chunk, size);
	chunk->earlier = arena->latest;
	chunk->size = size;
	*arena = (struct arena){ chunk };
}

void *arena_alloc(struct arena *arena, size_t size)
{
	size = ALIGN8(size);
	if (!arena->latest || size > arena->latest->size - arena->used)
		add_chunk(arena, size);
	arena->used += size;
	return arena->latest->bytes + arena->used - size;
}

void *arena_copy(struct arena *arena, const void *bytes, size_t size)
{
	return memcpy(arena_alloc(arena, size), bytes, size);
}

void arena_exit(struct arena *arena)
{
	while (arena->latest) {
		struct arena_chunk *chunk = arena->latest;

		arena->latest = chunk->earlier;
		g_free(chunk);
	}
}
