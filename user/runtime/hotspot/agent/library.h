/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_RUNTIME_HOTSPOT_AGENT_LIBRARY_H
#define JITPROF_RUNTIME_HOTSPOT_AGENT_LIBRARY_H

/* The names by which the reader and the preloaded library find the agent. */

#define JVM_AGENT_LIBRARY "libjitprof-jvm.so"

/*
 * These variables tell the preloaded library the agent's path, and the agent's options except
 * "dir=".
 */
#define JVM_AGENT_VARIABLE "JITPROF_JVM_AGENT"
#define JVM_OPTIONS_VARIABLE "JITPROF_JVM_OPTIONS"
/* If this variable is set, a JVM gets its value as an option, together with the agent. */
#define JVM_FLAG_VARIABLE "JITPROF_JVM_FLAG"

#endif /* JITPROF_RUNTIME_HOTSPOT_AGENT_LIBRARY_H */
