// SPDX-License-Identifier: GPL-2.0-only

#include "name/codemap.h"
#include "base/search.h"
#include "common/clock.h"

static void destroy_space(void *data)
{
	struct space *space = data;

	spans_exit(&space->code);
	spans_exit(&space->mappings);
	g_free(space);
}

static void destroy_code(void *data)
{
	struct jit_code *jit = data;

	free((void *)jit->code.lines);
	g_free(jit);
}

static guint hash_twin(const void *key)
{
	const struct code *code = key;

	return g_int64_hash(&code->twin.time) + code->twin.index;
}

static gboolean same_twin(const void *left, const void *right)
{
	const struct code *a = left, *b = right;

	return a->twin.time == b->twin.time && a->twin.index == b->twin.index &&
	       a->size == b->size;
}

void codemap_init(struct codemap *map, GArray *events)
{
	history_init(&map->spaces, destroy_space);
	map->codes = g_ptr_array_new_with_free_func(destroy_code);
	map->twinned = g_hash_table_new(hash_twin, same_twin);
	map->events = events;
}

void codemap_exit(struct codemap *map)
{
	g_hash_table_unref(map->twinned);
	g_ptr_array_unref(map->codes);
	history_exit(&map->spaces);
}

static struct space *add_space(struct codemap *map, u32 pid, u64 born,
			       struct space *parent)
{
	struct space *space = g_new(struct space, 1);

	space->parent = parent;
	space->born = born;
	space->doubt = 0;
	spans_init(&space->code);
	spans_init(&space->mappings);
	history_add(&map->spaces, pid, born, space);
	return space;
}

struct space *codemap_space(struct codemap *map, u32 pid, u64 time)
{
	return history_at(&map->spaces, pid, time) ?:
						     add_space(map, pid, 0, NULL);
}

/* Takes in a process event, which must outlive the map. */
void codemap_apply(struct codemap *map, const struct jitprof_record *record)
{
	const struct journal_mmap *mapping = (const void *)record;
	const struct journal_fork *fork = (const void *)record;
	const struct journal_comm *comm = (const void *)record;
	u64 time = record->time;

	if (record->type == JOURNAL_MMAP)
		spans_add(&codemap_space(map, mapping->pid, time)->mappings,
			  mapping->start, mapping->size, time, mapping);
	else if (record->type == JOURNAL_FORK && fork->pid != fork->parent_pid)
		add_space(map, fork->pid, time,
			  codemap_space(map, fork->parent_pid, time))
			->doubt = fork->doubt;
	else if (record->type == JOURNAL_COMM &&
		 comm->flags & JOURNAL_COMM_EXEC)
		add_space(map, comm->pid, time, NULL);
}

/* Takes over @code's lines. What else it points to must outlive the map. */
struct jit_code *codemap_add_code(struct codemap *map, const struct code *code)
{
	struct jit_code *jit = g_new0(struct jit_code, 1);

	jit->code = *code;
	g_ptr_array_add(map->codes, jit);
	if (code->twin.exists)
		g_hash_table_insert(map->twinned, &jit->code, jit);
	return jit;
}

/* Code is in one place at a time, so this ends its stay at the last. */
void codemap_place(struct space *space, struct jit_code *jit, u64 addr,
		   u64 time)
{
	if (jit->span)
		span_end(jit->span, time);
	jit->span = spans_add(&space->code, addr, jit->code.size, time, jit);
}

/* A jitdump's load, if it is on the map already with the module's stamp. */
struct jit_code *codemap_twin(const struct codemap *map, u32 size, u64 time,
			      u64 index)
{
	struct code key = { .size = size, .twin = { true, time, index } };

	return g_hash_table_lookup(map->twinned, &key);
}

static int compare_events(const void *a, const void *b)
{
	return COMPARE(((const struct code_event *)a)->time,
		       ((const struct code_event *)b)->time);
}

/* Events of one time keep their order. */
void codemap_sort_events(struct codemap *map)
{
	g_array_sort(map->events, compare_events);
}

/* Code counts until it is unloaded, or a file is mapped over it. */
static bool holds(const struct span *code, const struct span *mapping, u64 time)
{
	const struct journal_mmap *record = mapping ? mapping->value : NULL;

	return time < code->until &&
	       !(record && record->image != JOURNAL_IMAGE_NONE &&
		 mapping->from > code->from);
}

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

/* Narrows @same to times for which the answer is the same. */
struct place codemap_find(struct space *space, u64 addr, u64 time,
			  struct window *same)
{
	const struct span *code = spans_find(&space->code, addr, time, same);
	const struct span *mapping =
		spans_find(&space->mappings, addr, time, same);
	struct place place = { 0 };

	/* A child has what its parent had when it forked, and that is fixed. */
	for (; space->parent && !(code && mapping); space = space->parent) {
		if (!code) {
			code = inherited(space, &space->parent->code, addr);
			time = space->born;
		}
		if (!mapping)
			mapping = inherited(space, &space->parent->mappings,
					    addr);
	}

	if (code && holds(code, mapping, time)) {
		place.jit = (struct jit_code *)code->value;
		place.offset = addr - code->start;
	} else if (mapping) {
		place.mapping = mapping->value;
		place.offset = addr - mapping->start + place.mapping->offset;
	}
	return place;
}
