// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "process/timens.h"
#include "source/cpus.h"

char *cpus_list(const char *which)
{
	g_autofree char *path =
		g_strconcat("/sys/devices/system/cpu/", which, NULL);
	char *list;

	return g_file_get_contents(path, &list, NULL, NULL) ? g_strchomp(list) :
							      NULL;
}

/* Returns how long the event has been enabled since the last call. */
static u64 read_canary(struct canary *canary)
{
	u64 values[2], before = canary->count;

	if (read(canary->fd, values, sizeof(values)) == sizeof(values))
		canary->count = values[1];
	return canary->count - before;
}

int dummy_event_open(pid_t tid, int cpu)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_DUMMY,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED,
		.exclude_kernel = 1,
	};

	return (int)syscall(SYS_perf_event_open, &attr, tid, cpu, -1,
			    PERF_FLAG_FD_CLOEXEC);
}

bool canary_open(struct canary *canary, int cpu)
{
	*canary = (struct canary){ .seen_alive = kernel_time_ns() };
	canary->fd = dummy_event_open(-1, cpu);
	return canary->fd >= 0;
}

/* A canary that has only just died may pass, and is then found dead at the next call. */
bool canary_is_alive(struct canary *canary)
{
	u64 now = kernel_time_ns();

	if (read_canary(canary) < (now - canary->seen_alive) / 10 * 9 &&
	    !read_canary(canary))
		return false;
	canary->seen_alive = now;
	return true;
}

void canary_close(struct canary *canary)
{
	if (canary->fd >= 0)
		close(canary->fd);
	canary->fd = -1;
}
