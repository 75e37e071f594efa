/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_LIVE_H
#define JITPROF_RUNTIME_HOTSPOT_LIVE_H

#include "runtime/live.h"

/*
 * A running JVM. One that -p names gets the agent. One that lacks the agent is asked for its perf
 * map, less and less often, and the journal says why. Any JVM has its frames read from outside.
 */
extern const struct live_ops jvm_live_ops;

#endif /* JITPROF_RUNTIME_HOTSPOT_LIVE_H */
