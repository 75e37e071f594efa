// SPDX-License-Identifier: GPL-2.0-only

#include "runtime/dotnet/helper/startup-trace.h"
#include "runtime/dotnet/helper/compiler.h"
#include "runtime/dotnet/helper/events.h"

#define ENABLE_VARIABLE "DOTNET_EnableEventPipe"
#define ODD_YES "01" /* the spelling tells our value from the user's */
#define PATH_VARIABLE "DOTNET_EventPipeOutputPath"
#define CONFIG_VARIABLE "DOTNET_EventPipeConfig"
/* The runtime fills in its pid. */
#define PID "{pid}"
#define FILE_NAME "/dotnet-" PID ".nettrace"
#define CONFIG RUNTIME_PROVIDER ":" G_STRINGIFY(COMPILER_KEYWORDS) ":5"

/*
 * There can be only one such trace, and the user's own comes first. The trace ends in a needless list of
 * the code, since the variable against that would empty every session's list.
 */
void startup_trace_switch_on(const struct runtime_launch *launch)
{
	g_autofree char *path =
		g_strconcat(launch->events_dir, FILE_NAME, NULL);

	for (char **entry = launch->additions->env; *entry; entry++) {
		if (pattern_matches("^(DOTNET|COMPlus)_(Enable)?EventPipe",
				    *entry))
			return;
	}
	additions_set(launch->additions, ENABLE_VARIABLE, ODD_YES);
	additions_set(launch->additions, "DOTNET_EventPipeOutputStreaming",
		      "1");
	additions_set(launch->additions, CONFIG_VARIABLE, CONFIG);
	additions_set(launch->additions, PATH_VARIABLE, path);
}

char *startup_trace_path(char **env, u32 inner_pid)
{
	const char *path = g_environ_getenv(env, PATH_VARIABLE) ?: "";

	if (g_strcmp0(g_environ_getenv(env, CONFIG_VARIABLE), CONFIG) ||
	    !g_str_has_suffix(path, FILE_NAME))
		return NULL;
	return g_strdup_printf("%.*s%u%s", (int)(g_strrstr(path, PID) - path),
			       path, inner_pid,
			       strstr(FILE_NAME, PID) + strlen(PID));
}

bool startup_trace_was_asked_for(char **env)
{
	return !g_strcmp0(g_environ_getenv(env, ENABLE_VARIABLE), "1");
}
