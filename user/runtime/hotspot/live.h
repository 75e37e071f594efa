/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_LIVE_H
#define JITPROF_RUNTIME_HOTSPOT_LIVE_H

#include "runtime/live.h"

/*
 * Handles the running JVMs. A JVM that -p names gets the agent. A JVM without the agent is asked
 * for its perf map, less and less often, and the journal says why the agent is missing. The frames
 * of any JVM are read from outside.
 */
extern const struct live_ops jvm_live_ops;

#endif /* JITPROF_RUNTIME_HOTSPOT_LIVE_H */
