// SPDX-License-Identifier: GPL-2.0-only

#include "source/perf/tasks.h"
#include "source/perf/translate.h"

/* About 4,000 mappings: what a burst of short commands makes between drains. */
#define RING_PAGES 128

int task_events_open(struct perf_rings *rings, const struct target *target,
		     bool with_switches)
{
	int ret;

	*rings = (struct perf_rings){
		.attr = {
			.config = PERF_COUNT_SW_DUMMY,
			.exclude_kernel = 1,
			.mmap = 1,
			.mmap2 = 1,
			.comm = 1,
			.comm_exec = 1,
			.task = 1,
			.context_switch = with_switches,
		},
		.pages = with_switches ? 4 * RING_PAGES : RING_PAGES,
		.losses.record_type = JOURNAL_EVENTS_LOST,
	};
	ret = perf_rings_open(rings, target);
	return ret ? perf_rings_explain(ret, target) : 0;
}

static void decode(struct perf_rings *rings,
		   const struct perf_event_header *event,
		   const struct perf_fields *fields, record_fn *emit,
		   void *context)
{
	perf_translate(event, fields, emit, context);
}

void task_events_drain(struct perf_rings *rings, record_fn *emit, void *context)
{
	perf_rings_drain(rings, decode, emit, context);
}
