// SPDX-License-Identifier: GPL-2.0-only

#include "journal/sighting.h"
#include "name/loads/sightings.h"
#include "name/quality/recognize.h"

static void add(struct codemap *map, const struct journal_sighting *sighting)
{
	u64 time = sighting->record.time;
	struct space *space = codemap_space(map, sighting->pid, time);
	struct jit_code *jit = NULL;
	struct code code;

	if (sighting_read(sighting, &code))
		jit = codemap_add_code(map, &code);
	if (sighting->start < JOURNAL_BYTECODE_BASE) {
		if (jit) {
			jit->origin = ORIGIN_SIGHTING;
			jit->source = sighting;
		}
		spans_add(&space->sighted, sighting->start, sighting->size,
			  time, jit);
	} else if (jit) {
		jit->origin = ORIGIN_BYTECODE;
		codemap_set_address(space, jit, sighting->start, 0);
	}
}

void sightings_add(struct codemap *map, const struct journal *journal)
{
	const struct jitprof_record *record;

	journal_for_each_other(journal, record) {
		if (record->type == JOURNAL_SIGHTING)
			add(map, (const void *)record);
	}
}

/* The jitdump of a process that announces its code has just what the process has announced. */
static void add_events(struct codemap *map, struct space *space)
{
	if (!space->sighted.all->len ||
	    recognize(space)->announced == ANNOUNCED_CODE)
		return;

	for (guint i = 0; i < space->sighted.all->len; i++) {
		const struct span *span = space->sighted.all->pdata[i];
		const struct jit_code *jit = span->value;

		if (jit && jit->has_named)
			codemap_add_event(map, space, jit,
					  (struct code_event){
						  .time = span->from,
						  .tid = space->pid,
						  .addr = span->start,
						  .is_sighting = true });
	}
}

void sightings_add_events(struct codemap *map)
{
	guint before = map->events->len;

	for (guint i = 0; i < map->spaces.values->len; i++)
		add_events(map, map->spaces.values->pdata[i]);
	if (map->events->len != before)
		codemap_sort_events(map);
}
