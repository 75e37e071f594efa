/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_CODEMAP_HISTORY_H
#define JITPROF_NAME_CODEMAP_HISTORY_H

#include <glib.h>

#include "base/types.h"

/*
 * Records which process or thread held a pid or a tid at each time. An id has several holders
 * because the kernel reuses ids, and because an exec counts as a new holder.
 */
struct history {
	GHashTable *by_id;
	GPtrArray *values;
};

void history_init(struct history *history, GDestroyNotify destroy);
void history_exit(struct history *history);

void history_add(struct history *history, u32 id, u64 from, void *value);
void *history_at(const struct history *history, u32 id, u64 time);
u64 history_next_change(const struct history *history, u32 id, u64 time);

#endif /* JITPROF_NAME_CODEMAP_HISTORY_H */
