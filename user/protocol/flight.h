/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_PROTOCOL_FLIGHT_H
#define JITPROF_PROTOCOL_FLIGHT_H

#include "base/types.h"

/*
 * With the option "jit," or "lock,", the JVM's agent runs a flight recording, and delivers its chunks in files beside
 * the agent's log. The deliveries are numbered from 0, and each appears whole. A delivery may begin with
 * chunks that an earlier one had. The reader takes the events that it knows, and removes the file. The
 * rest may belong to a recording of the user's own, and never reaches the journal.
 *
 * The agent delivers every FLIGHT_PERIOD_SECONDS, when the JVM exits, and when it finds one of the reader's
 * two requests, which are empty files. All these names take the pid that the JVM sees.
 */
#define FLIGHT_RECORDING_NAME "jitprof"
#define FLIGHT_PERIOD_SECONDS 10
#define FLIGHT_DELIVERY "flight-%u-%u.jfr"
#define FLIGHT_ASK "flight-%u.ask"
#define FLIGHT_ASK_LAST "flight-%u.last"

/* The flight recorder's clock and the JVM's CLOCK_MONOTONIC, read at one moment. */
struct flight_moment {
	u64 ticks;
	u64 time;
};

#define FLIGHT_IS_LAST (1U << 0)

/* This follows the chunks of a delivery. An agent that cannot record delivers it alone. */
struct flight_trailer {
	struct flight_moment
		first; /* of the previous delivery, or of the start */
	struct flight_moment last;
	u64 began; /* the time since which the recording has run */
	u64 flags;
};

#endif
