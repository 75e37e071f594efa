// SPDX-License-Identifier: GPL-2.0-only

#include "base/clock.h"
#include "base/search.h"
#include "runtime/v8/heap/heap.h"

/* One process may take half a second of reading at once, and a quarter of the time in the long run. */
#define BUDGET_MAX 500000
#define NSEC_PER_UNIT 4000
#define BYTES_PER_UNIT 1024

#define TYPES_MAX 1024
#define BYTES_MAX (8 << 20)
#define ARRAY_LENGTH 8

void v8_heap_init(struct v8_heap *heap, u32 pid)
{
	*heap = (struct v8_heap){ .types = g_hash_table_new(NULL, NULL),
				  .budget = BUDGET_MAX };
	process_memory_init(&heap->memory, pid);
}

void v8_heap_exit(struct v8_heap *heap)
{
	process_memory_exit(&heap->memory);
	g_hash_table_unref(heap->types);
}

void v8_heap_refill(struct v8_heap *heap, u64 now)
{
	heap->budget += (s64)((now - heap->refilled) / NSEC_PER_UNIT);
	heap->budget = MIN(heap->budget, BUDGET_MAX);
	heap->refilled = now;
}

size_t v8_read_some(struct v8_heap *heap, u64 addr, void *ret, size_t size)
{
	if (heap->budget <= 0) {
		heap->was_exhausted = true;
		return 0;
	}
	heap->budget -= (s64)(1 + size / BYTES_PER_UNIT);
	return process_memory_read(&heap->memory, addr, ret, size);
}

bool v8_read(struct v8_heap *heap, u64 addr, void *ret, size_t size)
{
	return !size || v8_read_some(heap, addr, ret, size) == size;
}

u64 v8_field(struct v8_heap *heap, u64 object, u64 offset)
{
	u64 word;

	return v8_is_pointer(object) && v8_read(heap, object - 1 + offset,
						&word, sizeof(word)) ?
		       word :
		       V8_UNREAD;
}

/*
 * The Maps of strings and of V8's internal objects are made once for the process. The Map of
 * a JavaScript object can die.
 */
static bool is_immortal(const struct v8_layout *layout, u32 type)
{
	for (int i = V8_TYPE_BYTECODE; i < NR_V8_CONSTANTS; i++) {
		if (layout->of[i] == type)
			return i != V8_TYPE_REGEXP;
	}
	return type < V8_FIRST_NONSTRING_TYPE;
}

static u32 read_type(struct v8_heap *heap, u64 map)
{
	u64 word = v8_field(heap, map, heap->layout->of[V8_MAP_TYPE]);

	return word == V8_UNREAD ? V8_UNREAD : (u16)word;
}

u32 v8_type_of_map(struct v8_heap *heap, u64 map)
{
	void *cached;
	u32 type;

	if (g_hash_table_lookup_extended(heap->types, hash_key(map), NULL,
					 &cached))
		return GPOINTER_TO_UINT(cached);
	if (read_type(heap, v8_field(heap, map, 0)) !=
	    heap->layout->of[V8_TYPE_MAP])
		return V8_UNREAD;

	type = read_type(heap, map);
	if (is_immortal(heap->layout, type) &&
	    g_hash_table_size(heap->types) < TYPES_MAX)
		g_hash_table_insert(heap->types, hash_key(map),
				    GUINT_TO_POINTER(type));
	return type;
}

u32 v8_type(struct v8_heap *heap, u64 object)
{
	return v8_type_of_map(heap, v8_field(heap, object, 0));
}

bool v8_is(struct v8_heap *heap, u64 object, enum v8_constant type)
{
	return v8_type(heap, object) == heap->layout->of[type];
}

/* Returns -1 if @array cannot be read. */
static s32 read_length(struct v8_heap *heap, u64 array, u32 *type)
{
	u64 head[2];

	if (!v8_is_pointer(array) ||
	    !v8_read(heap, array - 1, head, sizeof(head)) ||
	    !v8_is_smi(head[ARRAY_LENGTH / 8]))
		return -1;
	*type = v8_type_of_map(heap, head[0]);
	return v8_smi(head[ARRAY_LENGTH / 8]);
}

GBytes *v8_bytes(struct v8_heap *heap, u64 array)
{
	const u32 *of = heap->layout->of;
	g_autofree u8 *bytes = NULL;
	u32 type = V8_UNREAD, data = V8_ARRAY_DATA;
	s32 length = read_length(heap, array, &type);

	if (type == of[V8_TYPE_BYTECODE])
		data = of[V8_BYTECODE_DATA];
	else if (type != of[V8_TYPE_BYTES] && type != of[V8_TYPE_TRUSTED_BYTES])
		return NULL;
	if (length < 0 || length > BYTES_MAX)
		return NULL;

	bytes = g_malloc(length);
	if (!v8_read(heap, array - 1 + data, bytes, length))
		return NULL;
	return g_bytes_new_take(g_steal_pointer(&bytes), length);
}

GArray *v8_words(struct v8_heap *heap, u64 array, u32 max)
{
	const u32 *of = heap->layout->of;
	g_autoptr(GArray) words = g_array_new(FALSE, FALSE, sizeof(u64));
	u32 type = V8_UNREAD;
	s32 length = read_length(heap, array, &type);

	if (length < 0 || (type != of[V8_TYPE_FIXED_ARRAY] &&
			   type != of[V8_TYPE_WEAK_ARRAY] &&
			   type != of[V8_TYPE_PROTECTED_ARRAY] &&
			   type != of[V8_TYPE_TRUSTED_ARRAY] &&
			   type != of[V8_TYPE_TRUSTED_WEAK_ARRAY]))
		return NULL;

	g_array_set_size(words, MIN((u32)length, max));
	if (!v8_read(heap, array - 1 + V8_ARRAY_DATA, words->data,
		     words->len * sizeof(u64)))
		return NULL;
	return g_steal_pointer(&words);
}
