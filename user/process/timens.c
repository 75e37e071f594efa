// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>
#include <pthread.h>
#include <stdio.h>

#include "base/clock.h"
#include "process/timens.h"

static char *read_link(pid_t pid, const char *name)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/ns/%s", pid, name);

	return g_file_read_link(path, NULL);
}

static bool read_offset(const char *path, s64 *ret)
{
	g_autofree char *text = NULL;
	s64 seconds, nanoseconds;

	if (!g_file_get_contents(path, &text, NULL, NULL) ||
	    sscanf(text, "monotonic %lld %lld", &seconds, &nanoseconds) != 2)
		return false;
	*ret = seconds * (s64)NSEC_PER_SEC + nanoseconds;
	return true;
}

/* /proc tells only of the namespace that a process's children will get. */
bool timens_read(pid_t pid, s64 *childrens_offset, bool *is_own_too)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/timens_offsets", pid);
	g_autofree char *own = read_link(pid, "time");
	g_autofree char *childrens = read_link(pid, "time_for_children");

	*is_own_too = !g_strcmp0(own, childrens);
	return read_offset(path, childrens_offset);
}

static s64 own_offset;

static void read_own_offset(void)
{
	read_offset("/proc/self/timens_offsets", &own_offset);
}

u64 kernel_time_ns(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, read_own_offset);
	return monotonic_ns() - own_offset;
}
