// SPDX-License-Identifier: GPL-2.0-only

#include "series/prologue/events.h"
#include "name/gathered-events.h"
#include "name/loads/code-lines.h"

static bool is_carried(const struct carried *carried,
		       const struct jit_code *jit)
{
	return jit && jit->source && carried_has(carried, jit->source);
}

/* Of the code that stays, the next recording needs its id and the calls that it has not inlined. */
static bool matters(const struct carried *carried,
		    const struct gathered_event *event)
{
	const struct runtime_event_record *record = event->record;
	u64 end = carried->live.time;

	if (!live_code_has(&carried->live, event->space))
		return false;
	if (event->time >= end)
		return true;

	switch (record->kind) {
	case RUNTIME_WATCH:
		return record->duration > end - event->time;
	case RUNTIME_REFUSAL:
		return !(record->flags & RUNTIME_PASSING);
	case RUNTIME_COMPILATION:
		return record->numbers.code.addr &&
		       is_carried(carried, event->jit);
	case RUNTIME_PLACEMENT:
	case RUNTIME_INLINING:
		return !(record->flags & RUNTIME_SUCCEEDED) &&
		       is_carried(carried, event->jit);
	default:
		return event->time + record->duration >= end;
	}
}

/* An event from an agent's log becomes a record of the journal. */
static void write_event(const struct gathered_event *event,
			struct journal_writer *out)
{
	g_autofree struct runtime_event_record *copy =
		g_memdup2(event->record, event->record->record.size);

	copy->record.type = JOURNAL_RUNTIME_EVENT;
	copy->record.time = event->time;
	copy->pid = event->space->pid;
	journal_append(out, &copy->record);
}

void prologue_write_events(const struct carried *carried,
			   struct journal_writer *out)
{
	struct recording *ended = carried->ended;
	const struct jitprof_record *record;

	for (guint i = 0; i < ended->runtime_events->len; i++) {
		const struct gathered_event *event =
			&g_array_index(ended->runtime_events,
				       struct gathered_event, i);

		if (matters(carried, event))
			write_event(event, out);
	}
	journal_for_each_other(&ended->journal, record) {
		if (record->type == JOURNAL_CODE_LINES &&
		    is_carried(carried, code_lines_owner(&ended->codemap,
							 (const void *)record)))
			journal_append(out, record);
	}
}
