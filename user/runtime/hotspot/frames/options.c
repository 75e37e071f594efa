// SPDX-License-Identifier: GPL-2.0-only

#include "process/proc.h"
#include "runtime/hotspot/agent/library.h"
#include "runtime/hotspot/frames/options.h"

/* The last mention of the flag wins. @text may be NULL, or hold several options. */
static void apply(enum jvm_flag *flag, const char *text, const char *name)
{
	const char *found = text ? g_strrstr(text, name) : NULL;

	if (found && found > text && strchr("+-", found[-1]))
		*flag = found[-1] == '+' ? JVM_FLAG_ON : JVM_FLAG_OFF;
	else if (text && *flag == JVM_FLAG_OFF &&
		 (*text == '@' || strstr(text, "-XX:Flags=") ||
		  strstr(text, "-XX:VMOptionsFile=")))
		*flag = JVM_FLAG_UNKNOWN;
}

enum jvm_flag jvm_flag_of(u32 pid, const char *name, bool has_agent)
{
	g_auto(GStrv) arguments = proc_strings((pid_t)pid, "cmdline");
	g_auto(GStrv) env = proc_strings((pid_t)pid, "environ");
	enum jvm_flag flag = JVM_FLAG_OFF;

	apply(&flag, g_environ_getenv(env, "JAVA_TOOL_OPTIONS"), name);
	if (has_agent)
		apply(&flag, g_environ_getenv(env, JVM_FLAG_VARIABLE), name);
	apply(&flag, g_environ_getenv(env, "JDK_JAVA_OPTIONS"), name);
	for (char **argument = arguments; *argument; argument++)
		apply(&flag, *argument, name);
	apply(&flag, g_environ_getenv(env, "_JAVA_OPTIONS"), name);
	return flag;
}
