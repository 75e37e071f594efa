// SPDX-License-Identifier: GPL-2.0-only
/*
 * The module's code events, put on the map.
 *
 * A record vouches that its region was in place from @since to the record's
 * time. The region is taken to stay until an event says otherwise, or until
 * events are lost: one of those may have replaced it.
 */

#include "name/registered.h"
#include "common/notes.h"
#include "journal/record.h"

struct region {
	u64 id;
	struct jit_code *jit;
	struct span *span; /* its latest place */
};

struct replay {
	struct codemap *map;
	GHashTable *regions;
	GHashTable *trusted; /* by pid: spans placed since its last loss */
};

static void end_span(struct span *span, u64 time)
{
	span->until = MIN(span->until, time);
}

static struct region *add_region(struct replay *replay,
				 const struct jitprof_code_record *record)
{
	struct region *region = g_new0(struct region, 1);
	const u8 *name = record->data + record->notes_size;
	struct code code = {
		.addr = record->addr,
		.size = record->code_size,
		.name = (const char *)name,
		.name_size = record->name_size,
		.bytes = record->bytes_size ? name + record->name_size : NULL,
	};

	if (notes_read(&code, record->data, record->notes_size))
		g_error("out of memory");
	region->id = record->id;
	region->jit = codemap_add_code(replay->map, &code);
	g_hash_table_insert(replay->regions, &region->id, region);
	return region;
}

static void trust(struct replay *replay, u32 pid, struct span *span)
{
	GPtrArray *spans =
		g_hash_table_lookup(replay->trusted, GUINT_TO_POINTER(pid));

	if (!spans) {
		spans = g_ptr_array_new();
		g_hash_table_insert(replay->trusted, GUINT_TO_POINTER(pid),
				    spans);
	}
	g_ptr_array_add(spans, span);
}

static void place(struct replay *replay, struct region *region,
		  const struct jitprof_code_record *record)
{
	struct span *old = region->span;
	struct code_event event = {
		.time = record->since,
		.pid = record->pid,
		.tid = record->tid,
		.addr = record->addr,
		.moved_from = old ? old->start : 0,
		.code = &region->jit->code,
	};

	/* A later snapshot of a region that has stayed is no news. */
	if (!old || old->start != record->addr || old->from != record->since)
		g_array_append_val(replay->map->events, event);
	if (old)
		end_span(old, record->since);

	region->span = codemap_place(codemap_space(replay->map, record->pid,
						   record->record.time),
				     region->jit, record->addr, record->since);
	trust(replay, record->pid, region->span);
}

static void replay_code(struct replay *replay,
			const struct jitprof_code_record *record)
{
	struct region *region =
		g_hash_table_lookup(replay->regions, &record->id);

	if (!region && record->name_size)
		region = add_region(replay, record);
	if (!region)
		return;

	if (record->record.type != JITPROF_RECORD_UNLOAD) {
		place(replay, region, record);
		return;
	}
	/*
	 * A jitdump's writer unloads nothing. Its code goes on in the parts that
	 * a later load leaves uncovered, and when it closes our descriptor.
	 */
	if (region->span && !region->jit->code.twin.exists)
		end_span(region->span, record->record.time);
	g_hash_table_remove(replay->regions, &record->id);
}

static gboolean distrust(void *pid, void *value, void *record)
{
	const struct jitprof_lost_record *lost = record;
	GPtrArray *spans = value;

	if (lost->pid && lost->pid != GPOINTER_TO_UINT(pid))
		return FALSE;
	for (guint i = 0; i < spans->len; i++)
		end_span(spans->pdata[i], lost->record.time);
	return TRUE;
}

/* The map has the process events already. */
void registered_code_add(struct codemap *map, const struct journal *journal)
{
	g_autoptr(GHashTable) regions = g_hash_table_new_full(g_int64_hash,
							      g_int64_equal,
							      NULL, g_free);
	g_autoptr(GHashTable) trusted =
		g_hash_table_new_full(NULL, NULL, NULL,
				      (GDestroyNotify)g_ptr_array_unref);
	struct replay replay = { map, regions, trusted };
	const struct jitprof_record *record;

	journal_for_each(journal, record) {
		if (record_is_code(record))
			replay_code(&replay, (const void *)record);
		else if (record->type == JITPROF_RECORD_CODE_LOST)
			g_hash_table_foreach_remove(trusted, distrust,
						    (void *)record);
	}
}
