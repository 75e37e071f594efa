/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_RUNTIME_HOTSPOT_AGENT_INLINING_H
#define JITPROF_RUNTIME_HOTSPOT_AGENT_INLINING_H

#include <jitprof.h>

#include "runtime/hotspot/agent/method.h"

/* A compiled method's inlined frames and lines, in libjitprof's form. */
struct inlining {
	struct jitprof_tree tree;
	size_t nr_lines;

	struct method *methods; /* in step with @functions */
	struct jitprof_function *functions;
	struct jitprof_frame *frames;
	struct jitprof_range *ranges;
	struct jitprof_line *lines;
};

/*
 * @info is CompiledMethodLoad's argument. With @is_approximate, each call ends a range. Call
 * inlining_free() whatever the result.
 */
bool inlining_read(struct inlining *inlining, jmethodID method, const u8 *start,
		   jint size, const void *info, bool is_approximate);
void inlining_free(struct inlining *inlining);

#endif
