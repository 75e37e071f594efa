// SPDX-License-Identifier: GPL-2.0-only

#include <signal.h>

#include "process/proc.h"
#include "runtime/hotspot/attach/safety.h"
#include "runtime/hotspot/frames/counters.h"

#define DISABLING_FLAG "-XX:+DisableAttachMechanism"

/*
 * A program that embeds a JVM may have a handler of its own, so look for the JVM's thread. From
 * JDK 26 on, a long name is shortened in its middle.
 */
bool jvm_survives_quit(pid_t pid)
{
	return proc_catches(pid, SIGQUIT) &&
	       (proc_find_thread(pid, "Signal Dispatch") ||
		proc_find_thread(pid, "Signal ..atcher"));
}

static bool mentions_flag(pid_t pid, const char *file)
{
	g_auto(GStrv) strings = proc_strings(pid, file);

	for (char **each = strings; *each; each++) {
		if (strstr(*each, DISABLING_FLAG))
			return true;
	}
	return false;
}

/* The JVM's performance counters also show a flag that came from a file of options. */
static bool counters_deny_attach(const struct jvm_process *jvm)
{
	static const char denial[] = "sun.rt.jvmCapabilities\0"
				     "0";
	g_autoptr(GByteArray) counters = jvm_counters_copy(jvm->pid);

	return memmem(counters->data, counters->len, denial,
		      sizeof(denial) - 1);
}

bool jvm_has_attach_disabled(const struct jvm_process *jvm)
{
	return mentions_flag(jvm->pid, "cmdline") ||
	       mentions_flag(jvm->pid, "environ") || counters_deny_attach(jvm);
}
