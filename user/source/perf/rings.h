/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SOURCE_PERF_RINGS_H
#define JITPROF_SOURCE_PERF_RINGS_H

#include "source/counters.h"
#include "source/losses.h"
#include "source/perf/fields.h"
#include "source/target.h"

/* Opens perf events on a target through libperf. All the events share one ring per CPU. */
struct perf_rings {
	struct perf_event_attr attr; /* what the events have in common */
	/* One event is opened for each counter; if NULL, one event is opened from @attr */
	const GArray *counters;
	int pages; /* of 4 KiB, per ring; fewer if locked memory is short */
	struct losses losses;
	struct perf_evlist *evlist;
	pid_t owner; /* the process that has mapped the rings */
	struct perf_layout layout;
	bool was_woken; /* an event ended the last wait */
	/* The rings from before perf_rings_reopen(), until they are drained */
	struct perf_rings *retired;
};

typedef void perf_decode_fn(struct perf_rings *rings,
			    const struct perf_event_header *event,
			    const struct perf_fields *fields, record_fn *emit,
			    void *context);

int perf_rings_open(struct perf_rings *rings, const struct target *target);
int perf_rings_explain(int err, const struct target *target);
/* Does the work of restart() in struct source_ops. Drain the rings between two calls. */
int perf_rings_reopen(struct perf_rings *rings);
void perf_rings_close(struct perf_rings *rings);

void perf_rings_wait(struct perf_rings *rings, int timeout_ms);
void perf_rings_end_wait(struct perf_rings *rings);
void perf_rings_drain(struct perf_rings *rings, perf_decode_fn *decode,
		      record_fn *emit, void *context);
void perf_rings_stop(struct perf_rings *rings);

#endif /* JITPROF_SOURCE_PERF_RINGS_H */
