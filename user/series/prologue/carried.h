/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SERIES_PROLOGUE_CARRIED_H
#define JITPROF_SERIES_PROLOGUE_CARRIED_H

/* Tracks what goes from an ended recording into the prologue of the next recording. */

#include "name/recording.h"
#include "process/processes.h"
#include "series/prologue/live-code.h"

struct carried {
	struct recording *ended;
	const struct processes *living;
	struct live_code live;
	/* For each record or line of @ended that announced live code, the code's addresses */
	GHashTable *sources;
};

void carried_init(struct carried *carried, struct recording *ended,
		  const struct processes *living);
void carried_exit(struct carried *carried);

/* Marks the record or line @source as carried over, for code that is at @addr. */
void carried_add(struct carried *carried, const void *source, u64 addr);
bool carried_has(const struct carried *carried, const void *source);
/* Removes one @addr that carried_add() gave @source. Returns whether there was one. */
bool carried_take_address(struct carried *carried, const void *source,
			  u64 addr);

/* Returns a unique key for the thread that had @tid at @time, or NULL if that thread has ended. */
void *carried_thread(const struct carried *carried, u32 pid, u32 tid, u64 time);

#endif
