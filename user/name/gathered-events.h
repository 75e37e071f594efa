/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_GATHERED_EVENTS_H
#define JITPROF_NAME_GATHERED_EVENTS_H

#include "journal/reader.h"
#include "name/codemap/codemap.h"
#include "protocol/runtime-event.h"

/* Gathers the runtime events of a journal and of its agents' logs, and finds the code that each is about. */

struct gathered_event {
	const struct runtime_event_record *record;
	struct space *space;
	u64 time; /* on the journal's clock */
	struct jit_code *jit; /* or NULL */
};

/* @record is from the log of @space's agent. */
void gathered_add_logged(GArray *events, struct space *space,
			 const struct runtime_event_record *record);
/* Adds the journal's own events, sorts all by time, and drops the repeats. The map must have all its code. */
void gathered_complete(GArray *events, struct codemap *map,
		       const struct journal *journal);

#endif
