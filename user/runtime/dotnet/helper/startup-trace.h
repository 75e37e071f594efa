/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_DOTNET_HELPER_STARTUP_TRACE_H
#define JITPROF_RUNTIME_DOTNET_HELPER_STARTUP_TRACE_H

#include "runtime/runtime.h"

/*
 * A program compiles its first hot loops, allocates and takes locks before a session can begin. So a launched
 * .NET gets the variables that make it write such events to a file, from its start on.
 */

void startup_trace_switch_on(const struct runtime_launch *launch);
/* Returns the file of a process that has those variables, or NULL, and sets *@keywords. Free it with g_free(). */
char *startup_trace_path(char **env, u32 inner_pid, u64 *keywords);
/* Whether a script has switched tracing on itself, below the reader. */
bool startup_trace_was_asked_for(char **env);

#endif
