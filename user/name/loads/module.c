// SPDX-License-Identifier: GPL-2.0-only
/*
 * A record shows that its region was at its address from @since to the record's time. The region is
 * assumed to stay until an event says otherwise, or until events are lost, because a lost event may
 * have replaced it.
 */

#include "base/clock.h"
#include "base/fatal.h"
#include "journal/record.h"
#include "name/loads/module.h"
#include "protocol/notes.h"

struct replay {
	struct codemap *map;
	u64 skew;
	GHashTable *regions; /* of struct jit_code, by id */
	/* By pid: the spans that were added since the process last lost events */
	GHashTable *trusted;
};

/* A record that takes longer than this to reach the module was kept waiting. */
#define DELAY_MAX (10 * NSEC_PER_MSEC)
/* The preloaded library passes on no record this old, so a longer delay means a different clock. */
#define DELAY_PLAUSIBLE (20 * NSEC_PER_SEC)

static struct jit_code *add_region(struct replay *replay,
				   const struct jitprof_code_record *record)
{
	const u8 *name = record->data + record->notes_size;
	struct code code = {
		.addr = record->addr,
		.size = record->code_size,
		.name = (const char *)name,
		.name_size = record->name_size,
		.bytes = record->bytes_size ? name + record->name_size : NULL,
	};
	struct jit_code *jit;

	if (notes_read(&code, record->data, record->notes_size))
		fatal_out_of_memory();
	jit = codemap_add_code(replay->map, &code);
	jit->source = record;
	g_hash_table_insert(replay->regions, (void *)&record->id, jit);
	return jit;
}

/*
 * Returns when the code arrived at its address. The code is there by the time in its jitdump
 * record, give or take the skew. If the module's stamp is far later, the code may have run
 * meanwhile, so the jitdump's time is used.
 */
static u64 arrival(const struct replay *replay, const struct space *space,
		   const struct code *code,
		   const struct jitprof_code_record *record)
{
	u64 latest = code->twin.time - space->clock_offset + replay->skew;
	u64 delay = record->since - latest;

	return code->twin.exists && record->addr == code->addr &&
			       delay > DELAY_MAX && delay < DELAY_PLAUSIBLE &&
			       record->record.type != JITPROF_RECORD_MOVE ?
		       latest :
		       record->since;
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

static void replay_load_or_move(struct replay *replay, struct jit_code *jit,
				const struct jitprof_code_record *record)
{
	struct space *space =
		codemap_space(replay->map, record->pid, record->record.time);
	const struct span *old = jit->span;
	struct code_event event = {
		.time = arrival(replay, space, &jit->code, record),
		.tid = record->tid,
		.addr = record->addr,
	};

	/* A later snapshot of a region that has not moved adds no event. */
	if (!old || old->start != event.addr || old->from != event.time) {
		codemap_add_event(replay->map, space, jit, event);
		jit->stamped_moves += !!old;
	}
	codemap_set_address(space, jit, event.addr, event.time);
	trust(replay, record->pid, jit->span);
}

static void replay_code(struct replay *replay,
			const struct jitprof_code_record *record)
{
	struct jit_code *jit =
		g_hash_table_lookup(replay->regions, &record->id);

	if (!jit && record->name_size)
		jit = add_region(replay, record);
	if (!jit)
		return;

	if (record->record.type != JITPROF_RECORD_UNLOAD) {
		replay_load_or_move(replay, jit, record);
		return;
	}
	/*
	 * A jitdump's writer never unloads code. The module reports an unload when a later load
	 * overlaps the code, or when the writer closes the module's descriptor. The parts of the
	 * code that are not covered stay valid.
	 */
	if (jit->span && !jit->code.twin.exists)
		span_end(jit->span, record->record.time);
	g_hash_table_remove(replay->regions, &record->id);
}

static gboolean distrust(void *pid, void *value, void *record)
{
	const struct jitprof_lost_record *lost = record;
	GPtrArray *spans = value;

	if (lost->pid && lost->pid != GPOINTER_TO_UINT(pid))
		return FALSE;
	for (guint i = 0; i < spans->len; i++)
		span_end(spans->pdata[i], lost->record.time);
	return TRUE;
}

/* The process events must be in the map already. */
void module_loads_add(struct codemap *map, const struct journal *journal,
		      u64 skew)
{
	g_autoptr(GHashTable) regions =
		g_hash_table_new(g_int64_hash, g_int64_equal);
	g_autoptr(GHashTable) trusted =
		g_hash_table_new_full(NULL, NULL, NULL,
				      (GDestroyNotify)g_ptr_array_unref);
	struct replay replay = { map, skew, regions, trusted };
	const struct jitprof_record *record;

	journal_for_each_other(journal, record) {
		if (record_is_code(record))
			replay_code(&replay, (const void *)record);
		else if (record->type == JITPROF_RECORD_CODE_LOST)
			g_hash_table_foreach_remove(trusted, distrust,
						    (void *)record);
	}
}
