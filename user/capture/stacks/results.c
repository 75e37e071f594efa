// SPDX-License-Identifier: GPL-2.0-only

#include "capture/stacks/results.h"

#define CHUNK_SIZE (8 * SAMPLE_SIZE_MAX)

void results_exit(struct results *results)
{
	g_clear_pointer(&results->chunks, g_ptr_array_unref);
}

struct jitprof_sample_record *results_next(struct results *results)
{
	if (!results->chunks)
		results->chunks = g_ptr_array_new_with_free_func(g_free);
	if (results->used + SAMPLE_SIZE_MAX > CHUNK_SIZE) {
		results->chunk++;
		results->used = 0;
	}
	if (results->chunk == results->chunks->len)
		g_ptr_array_add(results->chunks, g_malloc(CHUNK_SIZE));
	return (void *)((u8 *)results->chunks->pdata[results->chunk] +
			results->used);
}
