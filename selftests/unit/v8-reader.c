// SPDX-License-Identifier: GPL-2.0-only

#include <unistd.h>

#include "runtime/v8/frames/reader.h"
#include "unit.h"

UNIT_TEST(a_recording_of_a_series_does_not_inherit_v8s_exhausted_budget)
{
	struct v8_reader *reader =
		v8_reader_create(getpid(), v8_image_get(1, -1), NULL);
	struct v8_heap *heap = &reader->process.heap;
	u64 word;

	heap->budget = 0;
	ck_assert(!v8_read(heap, (uintptr_t)heap, &word, sizeof(word)));
	ck_assert(heap->was_exhausted);
	reader->reader.ops->begin_journal(&reader->reader);
	ck_assert(!heap->was_exhausted);
	v8_reader_destroy(reader);
}
