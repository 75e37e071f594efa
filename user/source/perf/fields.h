/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SOURCE_PERF_FIELDS_H
#define JITPROF_SOURCE_PERF_FIELDS_H

#include <glib.h>

#include "base/cursor.h"
#include "format/perf-data/format.h"

/* The events whose records are mixed in a stream. Their attributes give the layout. */
struct perf_layout {
	GArray *attrs;
	GHashTable *indexes; /* by id */
};

/* What a sample holds, or the end of another record. What it lacks is 0. */
struct perf_fields {
	u32 index; /* of its event */
	u32 pid;
	u32 tid;
	u32 cpu;
	u64 id;
	u64 ip;
	u64 time;
	u64 period;
	u64 user_link; /* this and the next if they were asked for alone */
	u64 link; /* where the event was */
	u64 cgroup; /* right only in the events that we open */
	struct cursor callchain;
	struct cursor raw;
	struct cursor regs; /* the user's, if they are 64-bit and all there */
	struct cursor stack;
};

void perf_layout_init(struct perf_layout *layout);
void perf_layout_exit(struct perf_layout *layout);
void perf_layout_add_id(struct perf_layout *layout, u64 id, u32 index);

bool perf_fields_read(const struct perf_layout *layout,
		      const struct perf_event_header *record,
		      struct perf_fields *ret);

#endif
