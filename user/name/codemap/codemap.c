// SPDX-License-Identifier: GPL-2.0-only

#include "base/clock.h"
#include "base/search.h"
#include "base/sort.h"
#include "name/codemap/codemap.h"
#include "name/codemap/saved.h"
#include "name/codemap/shared.h"

#define CANDIDATES_MAX 256

static void destroy_space(void *data)
{
	struct space *space = data;

	spans_exit(&space->code);
	spans_exit(&space->listed);
	spans_exit(&space->sighted);
	spans_exit(&space->mappings);
	g_clear_pointer(&space->tids, g_hash_table_unref);
	g_free(space->recognition);
	g_free(space);
}

static void destroy_code(void *data)
{
	struct jit_code *jit = data;

	free((void *)jit->code.lines);
	free((void *)jit->code.tree);
	g_free(jit->inlined);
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
	map->by_inner_pid =
		g_hash_table_new_full(NULL, NULL, NULL,
				      (GDestroyNotify)g_ptr_array_unref);
	map->codes = g_ptr_array_new_with_free_func(destroy_code);
	map->twinned = g_hash_table_new(hash_twin, same_twin);
	map->names = g_string_chunk_new(1 << 16);
	map->arena = (struct arena){ 0 };
	map->extras = NULL;
	map->events = events;
}

void codemap_exit(struct codemap *map)
{
	g_clear_pointer(&map->extras, g_hash_table_unref);
	g_hash_table_unref(map->twinned);
	g_hash_table_unref(map->by_inner_pid);
	g_ptr_array_unref(map->codes);
	arena_exit(&map->arena);
	g_string_chunk_free(map->names);
	history_exit(&map->spaces);
}

static struct space *add_space(struct codemap *map, u32 pid, u64 born,
			       struct space *parent)
{
	struct space *space = g_new(struct space, 1);

	*space = (struct space){
		.id = map->spaces.values->len,
		.pid = pid,
		.parent = parent,
		.born = born,
		.ended = TIME_NEVER,
		.first_late_load = TIME_NEVER,
		.is_32_bit = parent && parent->is_32_bit,
		.inner_pid = pid,
		.dump_ends = TIME_NEVER,
		.dump_torn = TIME_NEVER,
	};
	spans_init(&space->code);
	spans_init(&space->listed);
	spans_init(&space->sighted);
	spans_init(&space->mappings);
	history_add(&map->spaces, pid, born, space);
	return space;
}

struct space *codemap_space(struct codemap *map, u32 pid, u64 time)
{
	return history_at(&map->spaces, pid, time) ?:
						     add_space(map, pid, 0, NULL);
}

static bool descends_from(const struct space *space,
			  const struct space *ancestor)
{
	while (space && space != ancestor)
		space = space->parent;
	return space;
}

/*
 * Looks for a descendant of @ancestor that ended before capture could learn its inner pid. Returns
 * NULL unless exactly one such process was alive at @time.
 */
static struct space *only_without_inner_pid(const struct codemap *map,
					    const struct space *ancestor,
					    u64 time)
{
	const GPtrArray *all = g_hash_table_lookup(map->by_inner_pid, NULL);
	struct space **spaces = all ? (struct space **)all->pdata : NULL;
	size_t born = all ? COUNT_UP_TO(all->len, i, spaces[i]->born, time) : 0;
	struct space *found = NULL;

	for (size_t i = born - MIN(born, CANDIDATES_MAX); i < born; i++) {
		if (spaces[i]->ended < time ||
		    !descends_from(spaces[i], ancestor))
			continue;
		if (found && found != spaces[i])
			return NULL;
		found = spaces[i];
	}
	return found;
}

/*
 * Returns the descendant of @ancestor whose pid in its own namespace was @inner_pid at @time, or
 * NULL.
 */
struct space *codemap_descendant(const struct codemap *map,
				 const struct space *ancestor, u32 inner_pid,
				 u64 time)
{
	const GPtrArray *spaces =
		g_hash_table_lookup(map->by_inner_pid,
				    GUINT_TO_POINTER(inner_pid));
	struct space *found = NULL;

	for (guint i = 0; spaces && i < spaces->len; i++) {
		struct space *space = spaces->pdata[i];

		if ((!found || space->born <= time) &&
		    descends_from(space, ancestor))
			found = space;
	}
	return found ?: only_without_inner_pid(map, ancestor, time);
}

static void apply_view(struct codemap *map, const struct journal_view *view)
{
	struct space *space = codemap_space(map, view->pid, view->record.time);
	void *key = GUINT_TO_POINTER(view->inner_pid);

	space->inner_pid = view->inner_pid;
	space->forked = view->born;
	space->clock_offset = view->clock_offset;

	if (!g_hash_table_contains(map->by_inner_pid, key))
		g_hash_table_insert(map->by_inner_pid, key, g_ptr_array_new());
	g_ptr_array_add(g_hash_table_lookup(map->by_inner_pid, key), space);
}

static void apply_thread_view(struct codemap *map,
			      const struct journal_thread_view *view)
{
	struct space *space = codemap_space(map, view->pid, view->record.time);

	space->tids = space->tids ?: g_hash_table_new(NULL, NULL);
	g_hash_table_insert(space->tids, GUINT_TO_POINTER(view->inner_tid),
			    GUINT_TO_POINTER(view->tid));
}

static void apply_mmap(struct codemap *map, const struct journal_mmap *mapping)
{
	u64 time = mapping->record.time;
	struct space *space = codemap_space(map, mapping->pid, time);

	spans_add(&space->mappings, mapping->start, mapping->size, time,
		  mapping);
	if (!strcmp(mapping->path, "[vdso]"))
		space->is_32_bit = mapping->start <= UINT32_MAX;
}

static void apply_fork(struct codemap *map, const struct journal_fork *fork)
{
	u64 time = fork->record.time;
	struct space *parent = codemap_space(map, fork->parent_pid, time);

	if (fork->pid != fork->parent_pid)
		add_space(map, fork->pid, time, parent)->doubt = fork->doubt;
}

/* Applies a process event or a saved record to the map. The record must outlive the map. */
void codemap_apply(struct codemap *map, const struct jitprof_record *record)
{
	const struct journal_comm *comm = (const void *)record;
	const struct journal_task *task = (const void *)record;

	if (record->type == JOURNAL_MMAP)
		apply_mmap(map, (const void *)record);
	else if (record->type == JOURNAL_FORK)
		apply_fork(map, (const void *)record);
	else if (record->type == JOURNAL_EXIT && task->pid == task->tid)
		codemap_space(map, task->pid, record->time)->ended =
			record->time;
	else if (record->type == JOURNAL_VIEW)
		apply_view(map, (const void *)record);
	else if (record->type == JOURNAL_THREAD_VIEW)
		apply_thread_view(map, (const void *)record);
	else if (record->type == JOURNAL_SAVED_CODE)
		saved_add_code(map, (const void *)record);
	else if (record->type == JOURNAL_SAVED_SPACE)
		saved_add_space(map, (const void *)record);
	else if (record->type == JOURNAL_COMM &&
		 comm->flags & JOURNAL_COMM_EXEC)
		add_space(map, comm->pid, record->time, NULL);
}

/*
 * Copies @code's name and file names into the map, so that naming does not read the code's jitdump
 * again.
 */
void codemap_copy_names(struct codemap *map, struct code *code)
{
	struct jitprof_line *lines = (struct jitprof_line *)code->lines;
	const char *original = NULL, *copy = NULL;

	code->name = g_string_chunk_insert_len(map->names, code->name,
					       code->name_size);
	for (size_t i = 0; i < code->nr_lines; i++) {
		if (lines[i].file != original && lines[i].file) {
			original = lines[i].file;
			copy = g_string_chunk_insert_const(map->names,
							   original);
		}
		lines[i].file = lines[i].file ? copy : NULL;
	}
}

/* Takes over @code's lines and tree. All other data that @code points to must outlive the map. */
struct jit_code *codemap_add_code(struct codemap *map, const struct code *code)
{
	struct jit_code *jit = arena_alloc(&map->arena, sizeof(*jit));

	jit->code = *code;
	jit->number = map->codes->len;
	g_ptr_array_add(map->codes, jit);
	if (code->twin.exists)
		g_hash_table_insert(map->twinned, &jit->code, jit);
	return jit;
}

/* Code has one address at a time, so this ends the span at its previous address. */
void codemap_set_address(struct space *space, struct jit_code *jit, u64 addr,
			 u64 time)
{
	space = shared_code_owner(space, addr, time);
	if (jit->span)
		span_end(jit->span, time);
	if (jit->code.flags & JITPROF_CODE_LATE)
		space->first_late_load = MIN(space->first_late_load, time);
	jit->span = spans_add(&space->code, addr, jit->code.size, time, jit);
}

/* Returns the code of a jitdump's load if the module has stamped that load too, or else NULL. */
struct jit_code *codemap_twin(const struct codemap *map, u32 size, u64 time,
			      u64 index)
{
	struct code key = { .size = size, .twin = { true, time, index } };

	return g_hash_table_lookup(map->twinned, &key);
}

/* Call this before codemap_set_address(). @event needs its time, thread and address. */
void codemap_add_event(struct codemap *map, const struct space *space,
		       const struct jit_code *jit, struct code_event event)
{
	event.pid = space->pid;
	event.is_32_bit = space->is_32_bit;
	event.moved_from = jit->span ? jit->span->start : 0;
	event.code = &jit->code;
	g_array_append_val(map->events, event);
}

static int compare_events(const void *a, const void *b)
{
	return COMPARE(((const struct code_event *)a)->time,
		       ((const struct code_event *)b)->time);
}

/* Events with the same time keep their order. */
void codemap_sort_events(struct codemap *map)
{
	sort_array(map->events, compare_events);
}
