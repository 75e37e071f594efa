// SPDX-License-Identifier: GPL-2.0-only

#include "name/gathered-events.h"
#include "base/search.h"
#include "name/codemap/lookup.h"

/* Two records are the same event if they agree from here on. */
#define BODY offsetof(struct runtime_event_record, tid)

void gathered_add_logged(GArray *events, struct space *space,
			 const struct runtime_event_record *record)
{
	struct gathered_event event = {
		record, space, record->record.time - space->clock_offset
	};

	if (record->record.size >= sizeof(*record) &&
	    record->kind < NR_RUNTIME_EVENT_KINDS)
		g_array_append_val(events, event);
}

static int compare_events(const void *left, const void *right)
{
	const struct gathered_event *a = left, *b = right;
	u32 size = a->record->record.size;

	return COMPARE(a->time, b->time)		     ?:
		       COMPARE(a->space->id, b->space->id)   ?:
		       COMPARE(size, b->record->record.size) ?:
		       memcmp((const u8 *)a->record + BODY,
			      (const u8 *)b->record + BODY, size - BODY);
}

static void drop_repeats(GArray *all)
{
	struct gathered_event *events = (void *)all->data;
	guint kept = 0;

	for (guint i = 0; i < all->len; i++) {
		if (!kept || compare_events(&events[kept - 1], &events[i]))
			events[kept++] = events[i];
	}
	g_array_set_size(all, kept);
}

/* A compilation is known by its id within its process. */
static guint hash_compilation(const void *key)
{
	const struct gathered_event *event = key;

	return hash_mix(event->space->id, event->record->id);
}

static gboolean same_compilation(const void *left, const void *right)
{
	const struct gathered_event *a = left, *b = right;

	return a->space == b->space && a->record->id == b->record->id;
}

static struct jit_code *code_at(struct space *space, u64 addr, u64 time)
{
	struct window same = { 0, UINT64_MAX };
	const struct span *span = spans_find(&space->code, addr, time, &same);

	return span ? (struct jit_code *)span->value : NULL;
}

/* A placement is logged just after its code has been announced, and a compilation may end just before. */
static struct jit_code *find_by_address(const struct gathered_event *event)
{
	const struct runtime_event_record *record = event->record;

	switch (record->kind) {
	case RUNTIME_PLACEMENT:
		return code_at(event->space, record->numbers.code.addr,
			       event->time);
	case RUNTIME_COMPILATION:
		return codemap_new_code_at(event->space,
					   record->numbers.code.addr,
					   event->time + record->duration);
	case RUNTIME_DEOPT:
		return code_at(event->space, record->numbers.site.addr,
			       event->time);
	default:
		return NULL;
	}
}

static void find_code(GArray *all)
{
	g_autoptr(GHashTable) placed =
		g_hash_table_new(hash_compilation, same_compilation);
	struct gathered_event *events = (void *)all->data;

	for (guint i = 0; i < all->len; i++) {
		events[i].jit = find_by_address(&events[i]);
		if (events[i].jit && events[i].record->kind != RUNTIME_DEOPT)
			g_hash_table_insert(placed, &events[i], events[i].jit);
	}
	for (guint i = 0; i < all->len; i++) {
		if (!events[i].jit &&
		    events[i].record->kind >= RUNTIME_COMPILATION)
			events[i].jit = g_hash_table_lookup(placed, &events[i]);
	}
}

void gathered_complete(GArray *events, struct codemap *map,
		       const struct journal *journal)
{
	const struct jitprof_record *record;

	journal_for_each_other(journal, record) {
		struct gathered_event event = { (const void *)record,
						.time = record->time };

		if (record->type != JOURNAL_RUNTIME_EVENT ||
		    event.record->kind >= NR_RUNTIME_EVENT_KINDS)
			continue;
		event.space = codemap_space(map, event.record->pid, event.time);
		g_array_append_val(events, event);
	}
	g_array_sort(events, compare_events);
	drop_repeats(events);
	find_code(events);
}
