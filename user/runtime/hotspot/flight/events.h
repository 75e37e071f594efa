/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_FLIGHT_EVENTS_H
#define JITPROF_RUNTIME_HOTSPOT_FLIGHT_EVENTS_H

#include <glib.h>

#include "format/jfr/read.h"
#include "journal/runtime-event.h"
#include "protocol/flight.h"
#include "runtime/hotspot/flight/parks.h"

/* Turns the agent's deliveries of a flight recording into runtime events, on the JVM's own clock. */

#define FLIGHT_TOPICS                                                \
	(TOPIC_COLLECTIONS | TOPIC_SAFEPOINTS | TOPIC_COMPILATIONS | \
	 TOPIC_DEOPTS | TOPIC_INLINING)

struct flight_events {
	runtime_event_fn *emit; /* or NULL, if only the parks are wanted */
	void *context;
	struct flight_parks *parks; /* the caller's, or NULL */

	/* Of the delivery that is being read */
	struct flight_trailer trailer;
	struct cursor rest; /* its chunks that have not been opened */
	struct jfr_chunk *chunk; /* or NULL */
	struct jfr_chunk *previous;

	u64 last_start; /* of the latest chunk that was read, in ticks */
	/* The JVM tells of these in several events, which are joined by their ids. */
	GHashTable *safepoints;
	GHashTable *collections;
	GHashTable *failures;

	bool has_lost; /* the flight recorder has dropped events */
	bool has_other_recording;
};

void flight_events_init(struct flight_events *events, runtime_event_fn *emit,
			void *context);
void flight_events_exit(struct flight_events *events);

/* @delivery must last until flight_events_step() has returned something other than 1. */
int flight_events_begin(struct flight_events *events, struct cursor delivery);
/* Reads some more of the delivery. Returns 1 if there is more, and 0 at its end. */
int flight_events_step(struct flight_events *events);

#endif
