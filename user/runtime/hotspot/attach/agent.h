/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_ATTACH_AGENT_H
#define JITPROF_RUNTIME_HOTSPOT_ATTACH_AGENT_H

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

#include "process/exec/additions.h"

/* Bringing the agent into a JVM. protocol/agent-log.h says what it expects of us. */

/* For the JVMs of a command that has the preloaded library. */
void agent_switch_on(const char *options, struct additions *additions);
/* Whether that command has the library, by which its JVMs get the agent. */
bool agent_was_offered(void);

/* The agent's stay in a JVM that was running already. */
struct visit;

struct visit_findings {
	bool is_deaf; /* asking it for anything else would only mean more waiting */
	bool is_coarse; /* its earlier code has lines and inlining only at safepoints */
};

/* Returns NULL after fail(). It fills in @findings either way. */
struct visit *visit_begin(pid_t pid, const char *options,
			  struct visit_findings *findings);
void visit_end(struct visit *visit);

#endif
