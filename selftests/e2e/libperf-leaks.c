// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tells LeakSanitizer to ignore what libperf leaks. The sanitized reader is linked with --wrap for
 * each of these functions. A list of suppressions would do the same, but matching it makes the
 * sanitizer read debug information, which doubles the cost of a short recording.
 */

#include <perf/cpumap.h>
#include <perf/evlist.h>
#include <perf/threadmap.h>
#include <sanitizer/lsan_interface.h>

#define MAY_LEAK(type, name, parameters, arguments) \
	type __real_##name parameters;              \
	type __wrap_##name parameters;              \
	type __wrap_##name parameters               \
	{                                           \
		type result;                        \
                                                    \
		__lsan_disable();                   \
		result = __real_##name arguments;   \
		__lsan_enable();                    \
		return result;                      \
	}

/* libperf 6.12 frees an evsel without dropping its references to these maps. */
MAY_LEAK(struct perf_cpu_map *, perf_cpu_map__new_online_cpus, (void), ())
MAY_LEAK(struct perf_cpu_map *, perf_cpu_map__new, (const char *list), (list))
MAY_LEAK(struct perf_thread_map *, perf_thread_map__new_dummy, (void), ())
MAY_LEAK(struct perf_thread_map *, perf_thread_map__new_array,
	 (int count, pid_t *tids), (count, tids))

/* This allocates the ids of each evsel, which no public call frees. */
MAY_LEAK(int, perf_evlist__mmap, (struct perf_evlist * evlist, int pages),
	 (evlist, pages))
