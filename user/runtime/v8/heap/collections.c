// SPDX-License-Identifier: GPL-2.0-only
/*
 * No symbol gives the place of the counters in V8's class Heap, and the place depends on the build.
 * But the members that follow the counters are meant to be recognized in a core dump, so the
 * counters are found by searching the isolate for those members.
 */

#include "process/timens.h"
#include "runtime/v8/heap/collections.h"

/* The root register points this far into the isolate. */
#define ROOT_BIAS 128
#define ISOLATE_SEARCHED (96 << 10)
#define MALLOC_SEARCHED (3 << 20)
/* The Heap's pointer to its isolate is at most this many words before the counters. */
#define HEAP_WORDS_MAX 256

#define REMEMBERED_PAGES 128
/*
 * V8 remembers the pages that it has unmapped, with 0x1d1ed ("I died") or 0xc1ead ("cleared") in
 * the low bits of their addresses. An aligned address leaves these bits of both marks as they are.
 */
#define PAGE_DIED 0x1d1ed
#define MARK_MASK 0xf
#define MARK 0xd

#define STATE_TEAR_DOWN 4

struct counters {
	u32 state; /* 0 outside collections */
	u32 unused[5];
	u32 full_collections; /* rises before a collection moves anything */
	u32 collections;
	u64 ineffective_collections;
	u64 mmap_region; /* random, with a lower half of zeros */
	u32 next_page;
	u32 padding;
};

struct pattern {
	struct counters counters;
	u64 pages[REMEMBERED_PAGES];
};

static bool are_counters(const struct counters *counters)
{
	return counters->mmap_region && !(u32)counters->mmap_region &&
	       !(counters->mmap_region >> 56) &&
	       counters->state < STATE_TEAR_DOWN &&
	       counters->full_collections <= counters->collections &&
	       counters->next_page < REMEMBERED_PAGES;
}

/*
 * The pages are a ring that fills from its start. V8 marks a null page when it makes the Heap, so
 * the ring is never empty. Node 20 does not clear the rest, so that may hold anything.
 */
static bool is_pattern(const struct pattern *pattern)
{
	u32 filled = pattern->pages[0] == PAGE_DIED ?
			     pattern->counters.next_page :
			     REMEMBERED_PAGES;

	if (!are_counters(&pattern->counters))
		return false;
	for (u32 i = 0; i < filled; i++) {
		if ((pattern->pages[i] & MARK_MASK) != MARK)
			return false;
	}
	return true;
}

static bool follows_pointer(const u64 *words, size_t at, u64 isolate)
{
	for (size_t i = at - MIN(at, HEAP_WORDS_MAX); i < at; i++) {
		if (words[i] == isolate)
			return true;
	}
	return false;
}

/* If @isolate is not 0, the counters must be that isolate's. */
static u64 search(struct v8_heap *heap, u64 start, size_t size, u64 isolate)
{
	g_autofree u64 *words = g_malloc(size);

	size = v8_read_some(heap, start, words, size);
	for (size_t i = 0; i * 8 + sizeof(struct pattern) <= size; i++) {
		if (is_pattern((const void *)(words + i)) &&
		    (!isolate || follows_pointer(words, i, isolate)))
			return start + i * 8;
	}
	return 0;
}

u64 v8_counters_of_root(struct v8_heap *heap, u64 root)
{
	if (root <= ROOT_BIAS || root % 8)
		return 0;
	return search(heap, root, ISOLATE_SEARCHED, root - ROOT_BIAS);
}

u64 v8_counters_of_main_thread(struct v8_heap *heap)
{
	u64 start = process_memory_heap_start(&heap->memory);

	return start ? search(heap, ALIGN8(start), MALLOC_SEARCHED, 0) : 0;
}

/* The budget does not apply, since a look that fails ends the isolate. */
static bool read_counters(struct v8_collections *all, struct v8_heap *heap,
			  struct counters *ret)
{
	all->is_gone = all->is_gone ||
		       process_memory_read(&heap->memory, all->addr, ret,
					   sizeof(*ret)) != sizeof(*ret) ||
		       !ret->mmap_region || ret->state >= STATE_TEAR_DOWN ||
		       ret->mmap_region !=
			       (all->identity ?: ret->mmap_region) ||
		       ret->full_collections < all->count;
	if (!all->is_gone)
		all->identity = ret->mmap_region;
	return !all->is_gone;
}

void v8_collections_look(struct v8_collections *all, struct v8_heap *heap)
{
	struct counters now;

	all->looked = kernel_time_ns();
	if (read_counters(all, heap, &now) && all->current.serial &&
	    now.full_collections == all->count) {
		all->current.until = all->looked;
		return;
	}
	if (all->current.serial)
		all->previous = all->current;
	all->current = (struct v8_quiet){ 0 };
	if (all->is_gone)
		return;

	/* The state is read again, because a collection may have begun between the two fields. */
	all->count = now.full_collections;
	if (all->count && (!read_counters(all, heap, &now) || now.state ||
			   now.full_collections != all->count))
		return;
	all->current = (struct v8_quiet){ ++all->serials,
					  all->count ? kernel_time_ns() : 0,
					  all->looked };
}

static bool covers(const struct v8_quiet *quiet, u64 serial, u64 time)
{
	return serial && quiet->serial == serial && quiet->from <= time &&
	       time <= quiet->until;
}

bool v8_was_quiet(const struct v8_collections *all, u64 serial, u64 time)
{
	return covers(&all->current, serial, time) ||
	       covers(&all->previous, serial, time);
}
