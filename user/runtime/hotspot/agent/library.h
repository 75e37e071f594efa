/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_RUNTIME_HOTSPOT_AGENT_LIBRARY_H
#define JITPROF_RUNTIME_HOTSPOT_AGENT_LIBRARY_H

#define JVM_AGENT_LIBRARY "libjitprof-jvm.so"

/* These tell the preloaded library the agent's path, and the agent's options but for "dir=". */
#define JVM_AGENT_VARIABLE "JITPROF_JVM_AGENT"
#define JVM_OPTIONS_VARIABLE "JITPROF_JVM_OPTIONS"

#endif /* JITPROF_RUNTIME_HOTSPOT_AGENT_LIBRARY_H */
