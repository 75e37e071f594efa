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
	GPtrArray *trusted; /* spans placed since the last loss */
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
	g_ptr_array_add(replay->trusted, region->span);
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
	} else if (region->span) {
		end_span(region->span, record->record.time);
		g_hash_table_remove(replay->regions, &record->id);
	}
}

static void replay_loss(struct replay *replay, u64 time)
{
	for (guint i = 0; i < replay->trusted->len; i++)
		end_span(replay->trusted->pdata[i], time);
	g_ptr_array_set_size(replay->trusted, 0);
}

/* The map has the process events already. */
void registered_code_add(struct codemap *map, const struct journal *journal)
{
	g_autoptr(GHashTable) regions = g_hash_table_new_full(g_int64_hash,
							      g_int64_equal,
							      NULL, g_free);
	g_autoptr(GPtrArray) trusted = g_ptr_array_new();
	struct replay replay = { map, regions, trusted };
	const struct jitprof_record *record;

	journal_for_each(journal, record) {
		if (record_is_code(record))
			replay_code(&replay, (const void *)record);
		else if (record->type == JITPROF_RECORD_CODE_LOST)
			replay_loss(&replay, record->time);
	}
}
