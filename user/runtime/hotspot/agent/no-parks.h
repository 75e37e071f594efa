/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_RUNTIME_HOTSPOT_AGENT_NO_PARKS_H
#define JITPROF_RUNTIME_HOTSPOT_AGENT_NO_PARKS_H

/* The note on a JVM whose flight recording gives no parks, or not all. It takes the cause with its cure. */
#define FLIGHT_NO_PARKS \
	"waits of under 0.2 s for the locks of java.util.concurrent are MISSING, as %s"

#endif
