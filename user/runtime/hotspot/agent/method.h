/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_RUNTIME_HOTSPOT_AGENT_METHOD_H
#define JITPROF_RUNTIME_HOTSPOT_AGENT_METHOD_H

#include "runtime/hotspot/agent/agent.h"

/* What JVMTI knows of a method. */
struct method {
	jmethodID id;
	char *name; /* "Ljava/lang/String;indexOf(I)I", which perf can spell out */
	char *file; /* or NULL */
	jvmtiLineNumberEntry *lines; /* in any order */
	jint nr_lines;
};

/* Call method_free() whatever the result. */
bool method_read(struct method *method, jmethodID id);
void method_free(struct method *method);
u32 method_line_at(const struct method *method, jint bytecode_index);

#endif
