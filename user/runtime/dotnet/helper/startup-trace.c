// SPDX-License-Identifier: GPL-2.0-only

#include "runtime/dotnet/helper/samples.h"
#include <stdio.h>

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
#define CONFIG RUNTIME_PROVIDER ":0x%llx:5"

/*
 * There can be only one such trace, and the user's own comes first. The trace ends in a needless list of
 * the code, since the variable against that would empty every session's list.
 */
void startup_trace_switch_on(const struct runtime_launch *launch)
{
	u64 keywords = (launch->events_dir ? COMPILER_KEYWORDS : 0) |
		       dotnet_samples_keywords(launch->lasting_samples, 0);
	g_autofree char *path = g_strconcat(launch->spool_dir, FILE_NAME, NULL);
	g_autofree char *config = g_strdup_printf(CONFIG, keywords);

	if (!keywords)
		return;
	for (char **entry = launch->additions->env; *entry; entry++) {
		if (pattern_matches("^(DOTNET|COMPlus)_(Enable)?EventPipe",
				    *entry))
			return;
	}
	additions_set(launch->additions, ENABLE_VARIABLE, ODD_YES);
	additions_set(launch->additions, "DOTNET_EventPipeOutputStreaming",
		      "1");
	additions_set(launch->additions, CONFIG_VARIABLE, config);
	additions_set(launch->additions, PATH_VARIABLE, path);
}

char *startup_trace_path(char **env, u32 inner_pid, u64 *keywords)
{
	const char *config = g_environ_getenv(env, CONFIG_VARIABLE) ?: "";
	const char *path = g_environ_getenv(env, PATH_VARIABLE) ?: "";

	if (sscanf(config, CONFIG, keywords) != 1 ||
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
