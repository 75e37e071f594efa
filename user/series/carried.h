/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SERIES_CARRIED_H
#define JITPROF_SERIES_CARRIED_H

#include "name/recording.h"
#include "process/processes.h"
#include "series/live-code.h"

/* What is to go from an ended recording into the next one's prologue. */
struct carried {
	struct recording *ended;
	const struct processes *living;
	struct live_code standing;
	GHashTable *
		sources; /* by a record or a line of @ended: the addresses where its code stands */
};

void carried_init(struct carried *carried, struct recording *ended,
		  const struct processes *living);
void carried_exit(struct carried *carried);

void carried_add(struct carried *carried, const void *source, u64 addr);
bool carried_has(const struct carried *carried, const void *source);
/* Whether its code stands at @addr. It says so once for each time that it does. */
bool carried_take_place(struct carried *carried, const void *source, u64 addr);

/* Something that stands for the thread that had @tid at @time, if that lives; else NULL. */
void *carried_thread(const struct carried *carried, u32 pid, u32 tid, u64 time);

#endif
