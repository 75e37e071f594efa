// SPDX-License-Identifier: GPL-2.0-only
/* Searching the code map, through the forks that a process descends from. */

#include "name/lookup.h"
#include "common/clock.h"

#define LATENESS_MAX (10 * NSEC_PER_SEC)

/*
 * What a child has at @addr from its parent's @spans. If that changed while the
 * fork may have happened, and there was something before, nobody can tell.
 */
static const struct span *inherited(const struct space *child,
				    struct spans *spans, u64 addr)
{
	static const struct span unknown;
	struct window same = { 0, TIME_NEVER };
	const struct span *early = spans_find(spans, addr, child->born, &same);
	const struct span *late;
	u64 change = same.until;

	if (change > child->born + child->doubt)
		return early;
	late = spans_find(spans, addr, child->born + child->doubt, &same);
	if (late == early)
		return early;
	if (spans == &child->parent->mappings)
		return early ?: late;
	return (early && child->born < early->until) || late->from != change ?
		       &unknown :
		       late;
}

/* The span at @time or, if there was none yet, the first to come. */
static const struct span *find_or_next(struct spans *spans, u64 addr, u64 time,
				       struct window *same)
{
	struct window own = { 0, TIME_NEVER };
	const struct span *span = spans_find(spans, addr, time, &own);

	same->from = MAX(same->from, own.from);
	same->until = MIN(same->until, own.until);
	if (!span && own.until != TIME_NEVER)
		span = spans_find(spans, addr, own.until, &own);
	return span;
}

static bool is_file(const struct span *mapping)
{
	return ((const struct journal_mmap *)mapping->value)->image !=
	       JOURNAL_IMAGE_NONE;
}

static bool map_the_same(const struct span *a, const struct span *b)
{
	const struct journal_mmap *x = a->value, *y = b->value;

	return x->image == y->image &&
	       x->start - x->offset == y->start - y->offset;
}

/*
 * Code counts until another file is mapped over it. Anonymous memory is mapped
 * again and again around live code, and so is a file whose protection changes.
 */
static void check_mapping(struct place *place, struct space *space, u64 addr)
{
	struct window ignored = { 0, TIME_NEVER };
	const struct span *original;

	if (!is_file(place->mapping) ||
	    place->mapping->from <= place->code->from)
		return;
	original = find_or_next(&space->mappings, addr, place->code->from,
				&ignored);
	if (original && map_the_same(original, place->mapping))
		place->code_is_doubtful = original->from > place->code->from;
	else
		place->code = NULL;
}

static const struct span *find_listed(struct space *space, u64 addr, u64 time,
				      struct window *same)
{
	const struct span *span =
		find_or_next(&space->listed, addr, time, same);
	struct window ignored = { 0, TIME_NEVER };

	for (; !span && space->parent; space = space->parent)
		span = find_or_next(&space->parent->listed, addr, space->born,
				    &ignored);
	return span;
}

/* The next code to come there, if it was reported late and so may be there already. */
static const struct span *find_late(struct space *space, u64 addr, u64 time,
				    struct window *same)
{
	struct window now = { 0, TIME_NEVER };
	const struct span *next;
	u64 earliest;

	spans_find(&space->code, addr, time, &now);
	if (now.until == TIME_NEVER)
		return NULL;
	next = spans_find(&space->code, addr, now.until, &(struct window){ 0 });
	if (!(((const struct jit_code *)next->value)->code.flags &
	      JITPROF_CODE_LATE))
		return NULL;

	earliest = next->from - MIN(next->from, LATENESS_MAX);
	if (time < earliest) {
		same->until = MIN(same->until, earliest);
		return NULL;
	}
	same->from = MAX(same->from, earliest);
	return next;
}

/* Narrows @same to times for which the answer is the same. */
struct place lookup_place(struct space *space, u64 addr, u64 time,
			  struct window *same)
{
	const struct {
		struct space *space;
		u64 time;
	} asked = { space, time };
	struct space *home = space;
	struct place place = {
		.code = spans_find(&space->code, addr, time, same),
		.listed = find_listed(space, addr, time, same),
		.mapping = spans_find(&space->mappings, addr, time, same),
	};

	/* A child has what its parent had when it forked, and that is fixed. */
	for (; space->parent && !(place.code && place.mapping);
	     space = space->parent) {
		if (!place.code) {
			place.code =
				inherited(space, &space->parent->code, addr);
			time = space->born;
			home = space->parent;
		}
		if (!place.mapping)
			place.mapping = inherited(space,
						  &space->parent->mappings,
						  addr);
	}

	if (place.code && time >= place.code->until)
		place.code = NULL;
	if (!place.code && !(place.mapping && is_file(place.mapping)))
		place.code = find_late(asked.space, addr, asked.time, same);

	/* After a dump broke off, the map knows better what replaced its code. */
	if (place.code && place.listed &&
	    place.listed->from > home->dump_ends &&
	    place.listed->from <= time &&
	    ((const struct jit_code *)place.code->value)->origin == ORIGIN_DUMP)
		place.code = NULL;
	if (place.code && place.mapping)
		check_mapping(&place, home, addr);
	return place;
}
