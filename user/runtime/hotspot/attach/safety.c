// SPDX-License-Identifier: GPL-2.0-only

#include <signal.h>
#include <unistd.h>

#include "process/proc.h"
#include "runtime/hotspot/attach/safety.h"

#define DISABLING_FLAG "-XX:+DisableAttachMechanism"
#define COUNTERS_MAX (1U << 16)

/* A program that embeds a JVM may have a handler of its own, so look for the JVM's thread. */
bool jvm_survives_quit(pid_t pid)
{
	return proc_catches(pid, SIGQUIT) &&
	       proc_has_thread_named(pid, "Signal Dispatch");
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
	g_autofree char *path = proc_find_mapping(jvm->pid, "/hsperfdata_");
	struct stat st;
	int fd = path ? view_open_found(view_find(&jvm->view, path, 0), &st) :
			-1;
	char counters[COUNTERS_MAX];
	ssize_t size;

	if (fd < 0)
		return false;
	size = read(fd, counters, sizeof(counters));
	close(fd);
	return memmem(counters, MAX(size, 0), denial, sizeof(denial) - 1);
}

bool jvm_has_attach_disabled(const struct jvm_process *jvm)
{
	return mentions_flag(jvm->pid, "cmdline") ||
	       mentions_flag(jvm->pid, "environ") || counters_deny_attach(jvm);
}
