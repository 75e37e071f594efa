/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_V8_HEAP_HEAP_H
#define JITPROF_RUNTIME_V8_HEAP_HEAP_H

#include <glib.h>

#include "process/memory.h"
#include "runtime/v8/heap/layout.h"

/*
 * Reads V8's objects from a running process. An object is given by its tagged pointer, which is
 * its address plus one. Any pointer may be stale or forged, so each function accepts any value.
 */

struct v8_heap {
	struct process_memory memory;
	const struct v8_layout *layout;
	GHashTable *types; /* of the Maps that never move */
	/*
	 * How much may still be read, in about the microseconds that it takes. This bounds the work
	 * that one process can cause.
	 */
	s64 budget;
	u64 refilled;
	bool was_exhausted;
};

/* The offset of the first element in an array of bytes or of words */
#define V8_ARRAY_DATA 16
/* The types of strings are below this one. */
#define V8_FIRST_NONSTRING_TYPE 128

void v8_heap_init(struct v8_heap *heap, u32 pid);
void v8_heap_exit(struct v8_heap *heap);
/* Adds to the budget for the time that has passed until @now. */
void v8_heap_refill(struct v8_heap *heap, u64 now);

/* Returns how many bytes were read. */
size_t v8_read_some(struct v8_heap *heap, u64 addr, void *ret, size_t size);
bool v8_read(struct v8_heap *heap, u64 addr, void *ret, size_t size);

static inline bool v8_is_pointer(u64 word)
{
	return (word & 7) == 1 && !(word >> 56);
}

/* A small integer is stored in the upper half of its word. */
static inline bool v8_is_smi(u64 word)
{
	return !(u32)word;
}

static inline s32 v8_smi(u64 word)
{
	return (s32)(word >> 32);
}

/* What v8_field() and v8_type() return if they fail. It is no pointer, Smi or type. */
#define V8_UNREAD 0xfffffffeU

u64 v8_field(struct v8_heap *heap, u64 object, u64 offset);
u32 v8_type_of_map(struct v8_heap *heap, u64 map);
u32 v8_type(struct v8_heap *heap, u64 object);
bool v8_is(struct v8_heap *heap, u64 object, enum v8_constant type);

/*
 * These return the contents of an array of any of V8's kinds, or NULL. The caller frees the
 * result. v8_words() reads only the first @max elements.
 */
GBytes *v8_bytes(struct v8_heap *heap, u64 array);
GArray *v8_words(struct v8_heap *heap, u64 array, u32 max);

#endif /* JITPROF_RUNTIME_V8_HEAP_HEAP_H */
