// SPDX-License-Identifier: GPL-2.0-only

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "source/perf/tasks.h"
#include "unit.h"

/* libperf leaks; the end-to-end tests tell its leaks from ours. Only a sanitized build has these. */
/* NOLINTBEGIN(bugprone-reserved-identifier): the sanitizer gave these names */
void __lsan_disable(void) __attribute__((weak));
void __lsan_enable(void) __attribute__((weak));
/* NOLINTEND(bugprone-reserved-identifier) */

static void *find_ring(void)
{
	g_autofree char *maps = NULL;
	char *line;

	ck_assert(g_file_get_contents("/proc/self/maps", &maps, NULL, NULL));
	line = strstr(maps, "[perf_event]");
	ck_assert_ptr_nonnull(line);
	while (line > maps && line[-1] != '\n')
		line--;
	return GSIZE_TO_POINTER(strtoul(line, NULL, 16));
}

/* A child does not inherit perf's rings, so its allocator may be given their addresses. */
UNIT_TEST(a_child_that_closes_the_rings_keeps_its_own_memory)
{
	g_autoptr(GArray) pids = g_array_new(FALSE, FALSE, sizeof(pid_t));
	struct target target = { pids, .on_exec = true };
	struct perf_rings rings;
	pid_t self = getpid();
	int status;
	void *ring;

	g_array_append_val(pids, self);
	if (__lsan_disable)
		__lsan_disable();
	ck_assert_int_eq(task_events_open(&rings, &target, false), 0);
	if (__lsan_enable)
		__lsan_enable();
	ring = find_ring();
	if (!fork()) {
		if (mmap(ring, 1, PROT_READ,
			 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
			 0) != ring)
			_exit(2);
		perf_rings_close(&rings);
		_exit(!!msync(ring, 1, MS_ASYNC));
	}
	ck_assert_int_gt(wait(&status), 0);
	ck_assert_int_eq(status, 0);
	perf_rings_close(&rings);
}
