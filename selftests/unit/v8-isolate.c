// SPDX-License-Identifier: GPL-2.0-only

#include "process/timens.h"
#include "unit.h"
#include "v8-builder.h"

/* Returns the time of a sample that comes just before a full collection. */
static u64 collect(struct built_process *built, struct built_heap *heap)
{
	u64 time = kernel_time_ns();

	heap->counters[3] += 1ULL << 32 | 1;
	built_process_write(built, heap);
	return time;
}

/* Asks for Turbofan's code, in a new batch. */
static bool is_named(struct built_process *built, u64 time)
{
	struct v8_question question = { time, built_heap()->addresses[0] };

	v8_isolate_begin_batch(built->isolate, kernel_time_ns());
	return v8_isolate_ask(built->isolate, &question);
}

/* The code is read before a sample, and twice after the collection that follows the sample. */
static bool is_named_across_collections(char later_name)
{
	struct built_heap heap = *built_heap();
	struct built_process built;
	bool named;
	u64 time;

	built_process_init(&built, &heap);
	ck_assert(!is_named(&built, collect(&built, &heap)));
	((char *)&heap)[heap.inlined_name] = later_name;
	time = collect(&built, &heap);
	named = is_named(&built, time);
	ck_assert(is_named(&built, time) == named);
	g_bytes_unref(built_process_exit(&built));
	return named;
}

UNIT_TEST(v8_code_that_is_the_same_before_and_after_a_sample_is_named)
{
	ck_assert(is_named_across_collections('g'));
}

UNIT_TEST(v8_tables_that_a_collection_has_overwritten_never_count)
{
	ck_assert(!is_named_across_collections('x'));
}
