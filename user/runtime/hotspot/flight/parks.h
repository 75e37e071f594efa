/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_FLIGHT_PARKS_H
#define JITPROF_RUNTIME_HOTSPOT_FLIGHT_PARKS_H

#include <glib.h>

#include "format/jfr/read.h"
#include "journal/runtime-sample.h"

/* Turns the flight recorder's jdk.ThreadPark into runtime samples, unless the thread only waits for work. */

/* Neither argument lasts beyond the call. A method comes before the first sample that has it. */
typedef void flight_park_fn(void *context, struct runtime_sample_record *park);
typedef void flight_method_fn(void *context, const struct agent_method *method);

struct flight_parks {
	flight_park_fn *emit;
	flight_method_fn *emit_method;
	void *context;
	/* These two are by where the constant lies in its chunk. */
	GHashTable *classes; /* their signatures */
	GHashTable *stacks;
	GHashTable *methods; /* the set of the ids that have been emitted */
};

void flight_parks_init(struct flight_parks *parks, flight_park_fn *emit,
		       flight_method_fn *emit_method, void *context);
void flight_parks_exit(struct flight_parks *parks);
/* Call this function for each new chunk, and whenever the methods must be emitted again. */
void flight_parks_forget(struct flight_parks *parks);
void flight_parks_take(struct flight_parks *parks, struct jfr_value event,
		       u64 time, u64 duration);

#endif
