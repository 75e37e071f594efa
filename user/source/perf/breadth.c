// SPDX-License-Identifier: GPL-2.0-only

#include <sched.h>
#include <unistd.h>

#include "process/proc.h"
#include "source/cpus.h"
#include "source/perf/breadth.h"

/* The most descriptors for one event. Opening this many takes some tens of milliseconds. */
#define DESCRIPTORS_MOST 4096

static bool may_open(pid_t tid, int cpu)
{
	int fd = dummy_event_open(tid, cpu);

	return fd >= 0 && !close(fd);
}

/* The right to watch a CPU is not taken as leave to profile another user's process. */
bool breadth_wants_cpus(const struct target *target)
{
	g_autoptr(GArray) tids = g_array_new(FALSE, FALSE, sizeof(pid_t));

	if (target->on_exec)
		return false;
	for (guint i = 0; i < target->pids->len; i++) {
		guint first = tids->len;

		proc_list_threads(g_array_index(target->pids, pid_t, i), tids);
		if (tids->len > first &&
		    !may_open(g_array_index(tids, pid_t, first), -1))
			return false;
	}
	return tids->len * sysconf(_SC_NPROCESSORS_ONLN) > DESCRIPTORS_MOST &&
	       may_open(-1, sched_getcpu());
}
