// SPDX-License-Identifier: GPL-2.0-only
/*
 * A search continues through the ancestors of a process, because a fork copies the parent's code.
 */

#include "base/clock.h"
#include "journal/record.h"
#include "name/codemap/lookup.h"
#include "name/codemap/shared.h"
#include "runtime/jit-name.h"

/* How long code may have run before its load: with JITPROF_CODE_LATE, and without. */
#define LATENESS_MAX (10 * NSEC_PER_SEC)
#define EARLINESS_MAX (10 * NSEC_PER_MSEC)

/*
 * Returns the span that @child has inherited at @addr from its parent's @spans. The time of a fork
 * is not exact. If the parent replaced code during that uncertain time, the result is an empty
 * span, because the child may have either version.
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

/* Returns the span at @time or, if there was none yet, the first later span. */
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
 * Code stays valid until another file is mapped over it. A new anonymous mapping does not end the
 * code, because such memory is mapped again and again around live code. The same holds for a file
 * whose protection changes.
 */
static void check_mapping(struct lookup_result *found, struct space *space,
			  u64 addr)
{
	struct window ignored = { 0, TIME_NEVER };
	const struct span *original;

	if (!is_file(found->mapping) ||
	    found->mapping->from <= found->code->from)
		return;
	original = find_or_next(&space->mappings, addr, found->code->from,
				&ignored);
	if (original && map_the_same(original, found->mapping))
		found->code_is_doubtful = original->from > found->code->from;
	else
		found->code = NULL;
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

static bool has_flag(const struct span *code, u32 flag)
{
	return ((const struct jit_code *)code->value)->code.flags & flag;
}

static bool is_reported(const struct span *code)
{
	return ((const struct jit_code *)code->value)->origin == ORIGIN_REPORT;
}

static bool has_reached(u64 time, u64 limit, struct window *same)
{
	if (time < limit)
		same->until = MIN(same->until, limit);
	else
		same->from = MAX(same->from, limit);
	return time >= limit;
}

static void check_reported(struct lookup_result *found, u64 time,
			   struct window *same)
{
	const struct jit_code *jit = found->code->value;

	found->is_unread = has_reached(time, jit->read_until, same);
	found->was_replaced = has_reached(time, jit->shown_until, same);
	if (found->was_replaced)
		found->code = NULL;
}

/* Returns the first of @spans that begins at @addr after @time, or NULL. */
static const struct span *find_next(struct spans *spans, u64 addr, u64 time)
{
	struct window now = { 0, TIME_NEVER };
	const struct span *current = spans_find(spans, addr, time, &now),
			  *next = current;

	/* The first change may be only the end of the current span. */
	while (next == current && now.until != TIME_NEVER) {
		time = now.until;
		now.until = TIME_NEVER;
		next = spans_find(spans, addr, time, &now);
	}
	return next == current ? NULL : next;
}

/* Whether @time is at most @reach before @next. */
static bool is_just_before(const struct span *next, u64 reach, u64 time,
			   struct window *same)
{
	return has_reached(time, next->from - MIN(next->from, reach), same);
}

/* Whether unwinding has found other code than @next at @addr, after a sample at @time. */
static bool was_absent(struct space *space, const struct span *next, u64 addr,
		       u64 time, struct window *same)
{
	const struct span *sighted =
		spans_find(&space->sighted, addr, time, same);

	return sighted && sighted->start != next->start;
}

/* How long before its load the late code @next may have run. */
static u64 lateness_of(const struct space *space, const struct span *next)
{
	return has_flag(next, JITPROF_CODE_RECENT) ?
		       next->from - space->first_late_load :
		       LATENESS_MAX;
}

/*
 * Code may run before its load is stamped, so the next load at @addr may name a sample. A runtime
 * can mark its code as reported late. Unmarked code gets only the samples of a moment before its
 * load, and only at an address that has had no code. No code gets a sample that may belong to code
 * whose load was never seen.
 */
static void consider_next(struct lookup_result *found, struct space *space,
			  u64 addr, u64 time, bool was_occupied,
			  struct window *same)
{
	const struct span *next = find_next(&space->code, addr, time);

	if (!next || is_reported(next))
		return;
	if (has_flag(next, JITPROF_CODE_LATE)) {
		if (!is_just_before(next, LATENESS_MAX, time, same))
			return;
		if (!found->code) {
			if (!space->lost_code &&
			    is_just_before(next, lateness_of(space, next), time,
					   same) &&
			    !was_absent(space, next, addr, time, same))
				found->code = next;
		} else if (has_flag(next, JITPROF_CODE_OVERTOOK) &&
			   !was_absent(space, next, addr, time, same)) {
			found->code = NULL;
			found->was_replaced = true;
		}
	} else if (!was_occupied && !found->listed && !space->lost_code &&
		   is_just_before(next, EARLINESS_MAX, time, same)) {
		found->code = next;
		found->is_early = true;
	}
}

/*
 * Whether a perf map leaves open which function had @addr. A JVM writes its whole map anew each
 * time, so a function may have been replaced at any time between two versions of the map.
 */
static bool is_listed_in_doubt(struct space *space, const struct span *listed,
			       u64 addr, u64 time, struct window *same)
{
	const struct jit_code *jit = listed->value, *successor;
	const struct span *next;

	if (!has_reached(time, jit->contested_until, same))
		return true;
	next = find_next(&space->listed, addr, time);
	successor = next ? next->value : jit;
	return successor->map_id != jit->map_id &&
	       !code_same_name(&successor->code, &jit->code);
}

/* After a jitdump has broken off, only the perf map shows what replaced the dump's code. */
static void check_dumped(struct lookup_result *found, const struct space *home,
			 u64 time, struct window *same)
{
	if (!found->listed)
		found->is_unconfirmed =
			!(found->mapping && is_file(found->mapping)) &&
			has_reached(time, home->dump_torn, same);
	else if (found->listed->from > home->dump_ends &&
		 found->listed->from <= time)
		found->code = NULL;
}

static struct lookup_result find_announced(struct space *space, u64 addr,
					   u64 time, struct window *same)
{
	const struct {
		struct space *space;
		u64 time;
	} asked = { space, time };
	struct space *home = space, *loader = space;
	bool was_occupied;
	struct lookup_result found = {
		.code = spans_find(&space->code, addr, time, same),
		.listed = find_listed(space, addr, time, same),
		.mapping = spans_find(&space->mappings, addr, time, same),
	};

	/* A child has what its parent had at the fork. The parent's later changes do not count. */
	for (; space->parent && !(found.code && found.mapping);
	     space = space->parent) {
		if (!found.code) {
			found.code =
				inherited(space, &space->parent->code, addr);
			time = space->born;
			home = space->parent;
		}
		if (!found.mapping)
			found.mapping = inherited(space,
						  &space->parent->mappings,
						  addr);
	}

	if (found.mapping && mapping_is_shared(found.mapping)) {
		time = asked.time;
		loader = shared_code_owner(asked.space, addr, time);
		home = loader;
		found.code = spans_find(&home->code, addr, time, same);
	}

	was_occupied = found.code;
	if (found.code && time >= found.code->until)
		found.code = NULL;
	if (found.code && is_reported(found.code))
		check_reported(&found, time, same);
	if (!(found.mapping && is_file(found.mapping)))
		consider_next(&found, loader, addr, asked.time, was_occupied,
			      same);

	if (found.code &&
	    ((const struct jit_code *)found.code->value)->origin == ORIGIN_DUMP)
		check_dumped(&found, home, time, same);
	if (found.code && found.mapping)
		check_mapping(&found, home, addr);
	if (!found.code && found.listed)
		found.listed_is_doubtful =
			is_listed_in_doubt(asked.space, found.listed, addr,
					   asked.time, same);
	return found;
}

static const struct code *code_of(const struct span *span)
{
	return &((const struct jit_code *)span->value)->code;
}

/* Two sources may spell the serial number of a generated class differently. */
static bool is_same_function(const struct code *a, const struct code *b)
{
	g_autofree char *a_text = NULL, *b_text = NULL;
	struct jit_name one, other;

	if (code_same_name(a, b))
		return true;
	a_text = g_strndup(a->name, a->name_size);
	b_text = g_strndup(b->name, b->name_size);
	one = jit_name_parse(a_text, "");
	other = jit_name_parse(b_text, "");
	return !strcmp(one.function, other.function) &&
	       !g_strcmp0(one.module, other.module) &&
	       !g_strcmp0(one.signature, other.signature);
}

/*
 * A runtime that announces its code late may not yet have said that other code has replaced it.
 * Only functions are compared, since an announcement may know the parts of a stub better.
 */
static bool is_contradicted(const struct span *announced,
			    const struct span *sighted)
{
	return has_flag(announced, JITPROF_CODE_LATE) &&
	       code_of(sighted)->tree &&
	       (announced->start != sighted->start ||
		!is_same_function(code_of(announced), code_of(sighted)));
}

/* A jitdump that has broken off does not say what replaced its code after that. */
static bool is_outdated(const struct space *space, const struct span *announced,
			const struct span *sighted)
{
	const struct jit_code *jit = announced->value;

	return jit->origin == ORIGIN_DUMP && sighted->from > space->dump_ends &&
	       sighted->from >= announced->from &&
	       (announced->start != sighted->start ||
		(code_of(sighted)->tree && announced->end != sighted->end) ||
		!is_same_function(code_of(announced), code_of(sighted)));
}

static bool adds_tree(const struct span *announced, const struct span *sighted)
{
	return announced->start == sighted->start &&
	       announced->end == sighted->end && !code_of(announced)->tree &&
	       code_of(sighted)->tree;
}

/*
 * A sighting has been shown to hold for the sample, so it outranks a perf map, which has no times,
 * and settles what a late announcement leaves open. Otherwise announced code comes first, since
 * that has the module's order.
 */
static void consider_sighting(struct lookup_result *found,
			      const struct span *sighted)
{
	if (!found->code || is_contradicted(found->code, sighted))
		*found = (struct lookup_result){ .code = sighted,
						 .mapping = found->mapping };
	else if (adds_tree(found->code, sighted))
		found->details = sighted;
	found->is_unconfirmed = false;
}

/*
 * A reader cannot vouch for the last samples before a process ends or collects its code. But a
 * sighting from the lifetime of announced code describes that code, for as long as the code lives.
 */
static void consider_earlier_sighting(struct lookup_result *found,
				      const struct span *sighted)
{
	if (!has_flag(found->code, JITPROF_CODE_LATE) &&
	    found->code->from <= sighted->from &&
	    adds_tree(found->code, sighted))
		found->details = sighted;
}

struct lookup_result codemap_lookup(struct space *space, u64 addr, u64 time,
				    struct window *same)
{
	u64 own = address_unmarked(addr);
	struct lookup_result found = find_announced(space, own, time, same);
	const struct span *sighted =
		address_is_sighted(addr) || found.code ?
			spans_find(&space->sighted, own, time, same) :
			NULL;

	if (!sighted || !sighted->value)
		return found;
	if (found.code && is_outdated(space, found.code, sighted)) {
		found.code = NULL;
		found.was_replaced = true;
	}
	if (address_is_sighted(addr))
		consider_sighting(&found, sighted);
	else if (found.code)
		consider_earlier_sighting(&found, sighted);
	return found;
}

struct jit_code *codemap_new_code_at(struct space *space, u64 addr, u64 time)
{
	static const u64 delays[] = { 20 * NSEC_PER_MSEC, 0, NSEC_PER_SEC };

	for (size_t i = 0; addr && i < ARRAY_SIZE(delays); i++) {
		struct window same = { 0, TIME_NEVER };
		const struct span *span =
			spans_find(&space->code, addr, time + delays[i], &same);

		if (span && span->start == addr)
			return (struct jit_code *)span->value;
	}
	return NULL;
}
