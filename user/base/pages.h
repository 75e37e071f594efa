/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_BASE_PAGES_H
#define JITPROF_BASE_PAGES_H

#include <glib.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

/* Speeds up access to large arrays, with huge pages and prefetching. */

#define CACHE_LINE 64UL
#define HUGE_PAGE_SIZE (2UL << 20)

/*
 * Asks for huge pages for memory that is about to be filled. The faults of small pages would
 * cost more than the filling.
 */
static inline void pages_prefer_huge(void *start, size_t size)
{
	size_t before = -(uintptr_t)start % HUGE_PAGE_SIZE;

	if (size >= before + HUGE_PAGE_SIZE)
		madvise((char *)start + before,
			(size - before) & -HUGE_PAGE_SIZE, MADV_HUGEPAGE);
}

/* Gives the whole pages within a range back to the kernel. Their contents are lost. */
static inline void pages_discard(const void *start, size_t size)
{
	size_t page = getpagesize(), before = -(uintptr_t)start % page;

	if (size >= before + page)
		madvise((char *)start + before, (size - before) & -page,
			MADV_DONTNEED);
}

/* Reserves room for @count elements in an empty array, in huge pages if possible. */
static inline void pages_reserve(GArray *array, guint count)
{
	g_array_set_size(array, count);
	pages_prefer_huge(array->data,
			  (size_t)count * g_array_get_element_size(array));
	g_array_set_size(array, 0);
}

/* Where each record's size says where the next is, the processor fetches too late by itself. */
static inline void pages_look_ahead(const void *record)
{
	for (size_t ahead = 64; ahead < 68; ahead++)
		__builtin_prefetch(
			(const void *)((uintptr_t)record + ahead * CACHE_LINE));
}

/* Returns zeroed memory for a table that is read at random. Free it with g_aligned_free(). */
static inline void *pages_alloc_table(size_t size)
{
	void *table = g_aligned_alloc(1, size,
				      size < HUGE_PAGE_SIZE ? CACHE_LINE :
							      HUGE_PAGE_SIZE);

	pages_prefer_huge(table, size);
	return memset(table, 0, size);
}

#endif /* JITPROF_BASE_PAGES_H */
