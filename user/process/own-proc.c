// SPDX-License-Identifier: GPL-2.0-only
/*
 * In a new pid namespace, /proc shows the outer namespace until somebody mounts a new /proc.
 * Each pid that we looked up there would be some other process. So the reader mounts a private
 * /proc.
 */

#include <errno.h>
#include <glib.h>
#include <sched.h>
#include <stdbool.h>
#include <sys/mount.h>

#include "base/error.h"
#include "process/own-proc.h"

/* The NSpid line has our pid in each namespace, from the namespace of /proc inwards. */
static bool proc_is_ours(void)
{
	g_autofree char *status = NULL;

	return g_file_get_contents("/proc/self/status", &status, NULL, NULL) &&
	       !g_regex_match_simple("^NSpid:\t\\d+\t", status,
				     G_REGEX_MULTILINE | G_REGEX_RAW, 0);
}

int own_proc_ensure(void)
{
	if (proc_is_ours())
		return 0;
	if (unshare(CLONE_NEWNS) ||
	    mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) ||
	    mount("proc", "/proc", "proc", MS_NOSUID | MS_NODEV | MS_NOEXEC,
		  NULL))
		return fail(
			"/proc does not show this pid namespace, and a new /proc cannot be mounted: %s; mount /proc first, as 'unshare --mount-proc' does",
			strerror(errno));
	return 0;
}
