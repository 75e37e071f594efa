/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_FLIGHT_DELIVERIES_H
#define JITPROF_RUNTIME_HOTSPOT_FLIGHT_DELIVERIES_H

#include "runtime/live.h"

/* The reader's side of protocol/flight.h: asks one JVM's agent for its deliveries, and takes them. */
struct deliveries;

/* @log is the path of the agent's log, as the JVM sees it. Returns NULL, and says why in the journal. */
struct deliveries *deliveries_create(const struct process *process,
				     const char *log,
				     const struct live_runtimes *live);
void deliveries_destroy(struct deliveries *deliveries);

/* Takes what has arrived, for a few milliseconds at most. */
void deliveries_poll(struct deliveries *deliveries);
/* A journal of a series ends, and the agent is asked for the events up to now. */
void deliveries_end_journal(struct deliveries *deliveries);
/* Waits for those events, by monotonic_ns(). This leaves all files for the reader's own process. */
void deliveries_complete_journal(struct deliveries *deliveries, u64 deadline);
/* Asks the agent to deliver once more, and to stop. */
void deliveries_ask_last(struct deliveries *deliveries);
/* Takes all that is left. The JVM may have ended. */
void deliveries_finish(struct deliveries *deliveries, u64 deadline);

#endif
