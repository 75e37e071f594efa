/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_ATTACH_AGENT_H
#define JITPROF_RUNTIME_HOTSPOT_ATTACH_AGENT_H

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

#include "process/exec/additions.h"

/* Loads the agent into a JVM. protocol/agent-log.h says what the agent expects of the reader. */

/* Sets the variables by which the preloaded library gives the agent to the command's JVMs. */
void agent_switch_on(const char *options, struct additions *additions);
/* Whether the command has the preloaded library, through which its JVMs get the agent. */
bool agent_was_offered(void);

/* An attachment of the agent to a JVM that was running already. */
struct attachment;

/*
 * Returns NULL after fail(). *@is_unresponsive says whether the JVM does not listen, so that another
 * request would only mean more waiting.
 */
struct attachment *attachment_begin(pid_t pid, const char *options,
				    bool *is_unresponsive);
void attachment_end(struct attachment *attachment);

#endif
