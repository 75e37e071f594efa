/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SOURCE_PERF_FIELDS_H
#define JITPROF_SOURCE_PERF_FIELDS_H

#include <glib.h>

#include "base/cursor.h"
#include "format/perf-data/format.h"

/* Parses the fields of perf's records, whose layout depends on the attributes of their event. */

/* The events whose records are mixed in a stream. Their attributes give the layout. */
struct perf_layout {
	GArray *attrs;
	GHashTable *indexes; /* by id */
};

/* The fields of a sample, or of another record's trailer. A field that the record lacks is 0. */
struct perf_fields {
	u32 index; /* of its event */
	u32 pid;
	u32 tid;
	u32 cpu;
	u64 id;
	u64 ip;
	u64 time;
	u64 period;
	/*
	 * The user's link register. This field and @link are set only if no other register was
	 * asked for.
	 */
	u64 user_link;
	u64 link; /* the link register where the event happened */
	u64 cgroup; /* right only in the events that we open */
	struct cursor callchain;
	struct cursor raw;
	/* The user's registers, if they are 64-bit and include UNWIND_PERF_REGS */
	struct cursor regs;
	u64 regs_mask; /* a bit for each of those, in perf's order */
	struct cursor stack;
	bool lacks_user_frames; /* the thread has such frames, but the sample cannot give them */
};

void perf_layout_init(struct perf_layout *layout);
void perf_layout_exit(struct perf_layout *layout);
void perf_layout_add_id(struct perf_layout *layout, u64 id, u32 index);

bool perf_fields_read(const struct perf_layout *layout,
		      const struct perf_event_header *record,
		      struct perf_fields *ret);

#endif
