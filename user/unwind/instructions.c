// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>

#include "unwind/instructions.h"

/* A prime, since sizes are multiples of the code's alignment */
#define SLOTS 1021

static size_t total_size;

/*
 * The latest copy of each size, while it is in use. V8 announces the same trampoline for every
 * interpreted function, and that can be most of its code.
 */
static struct instructions *latest[SLOTS];

struct instructions *instructions_copy(const void *bytes, size_t size)
{
	struct instructions *copy = latest[size % SLOTS];

	if (copy && copy->size == size && !memcmp(copy->bytes, bytes, size))
		return instructions_get(copy);
	if (size > INSTRUCTIONS_SIZE_MAX - total_size)
		return NULL;

	copy = g_malloc(sizeof(*copy) + size);
	copy->references = 1;
	copy->size = size;
	memcpy(copy->bytes, bytes, size);
	total_size += size;
	latest[size % SLOTS] = copy;
	return copy;
}

struct instructions *instructions_get(struct instructions *copy)
{
	if (copy)
		copy->references++;
	return copy;
}

void instructions_put(struct instructions *copy)
{
	if (!copy || --copy->references)
		return;
	if (latest[copy->size % SLOTS] == copy)
		latest[copy->size % SLOTS] = NULL;
	total_size -= copy->size;
	g_free(copy);
}
