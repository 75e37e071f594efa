// SPDX-License-Identifier: GPL-2.0-only

#include <sys/mman.h>
#include <unistd.h>

#include "runtime/v8/frames/reader.h"
#include "unit.h"

UNIT_TEST(a_recording_of_a_series_does_not_inherit_v8s_exhausted_budget)
{
	struct v8_reader *reader =
		v8_reader_create(getpid(), v8_image_get(-1), 1);
	struct v8_heap *heap = &reader->process.heap;
	u64 word;

	heap->budget = 0;
	ck_assert(!v8_read(heap, (uintptr_t)heap, &word, sizeof(word)));
	ck_assert(heap->was_exhausted);
	reader->reader.ops->begin_journal(&reader->reader);
	ck_assert(!heap->was_exhausted);
	v8_reader_destroy(reader);
}

UNIT_TEST(processes_share_what_is_known_of_a_v8_only_if_they_map_the_same_file)
{
	int first = memfd_create("node", 0), second = memfd_create("node", 0);
	int again = dup(first);
	struct v8_image *old = v8_image_get(first), *same, *other;

	v8_image_read(old);
	same = v8_image_get(again);
	v8_image_put(same);
	v8_image_put(old);
	other = v8_image_get(second);
	ck_assert_ptr_eq(same, old);
	ck_assert(!other->is_read);
	v8_image_put(other);
	close(first);
	close(second);
	close(again);
}
