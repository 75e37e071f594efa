// SPDX-License-Identifier: GPL-2.0-only
/* When the reader runs as root, libtracefs mounts tracefs if need be. */

#include <fnmatch.h>
#include <tracefs.h>
#include <unistd.h>

#include "base/error.h"
#include "source/tracepoints.h"

u64 tracepoint_id(const char *format)
{
	const char *line = strstr(format, "\nID: ");

	return line ? strtoull(line + strlen("\nID: "), NULL, 10) : 0;
}

static void add_system(const char *system, const char *pattern,
		       GArray *counters)
{
	char **names = tracefs_system_events(NULL, system);

	for (char **name = names; name && *name; name++) {
		struct counter counter = { .kind = JOURNAL_EVENT_COUNT,
					   .type = PERF_TYPE_TRACEPOINT,
					   .period = 1 };

		if (fnmatch(pattern, *name, 0))
			continue;
		counter.format = tracefs_event_file_read(NULL, system, *name,
							 "format", NULL);
		if (!counter.format)
			continue;
		counter.name = g_strdup_printf("%s:%s", system, *name);
		counter.config = tracepoint_id(counter.format);
		g_array_append_val(counters, counter);
	}
	tracefs_list_free(names);
}

int tracepoints_find(const char *pattern, GArray *counters)
{
	g_auto(GStrv) parts = g_strsplit(pattern, ":", 2);
	char **systems = tracefs_event_systems(NULL);
	guint known = counters->len;

	if (!systems)
		return fail(
			"cannot read tracefs, which '%s' needs; %s", pattern,
			geteuid() ?
				"use sudo" :
				"mount it on /sys/kernel/tracing, also in a container");
	for (char **system = systems; *system; system++) {
		if (!fnmatch(parts[0], *system, 0))
			add_system(*system, parts[1], counters);
	}
	tracefs_list_free(systems);

	if (counters->len == known)
		return fail(
			"this kernel has no tracepoint '%s'; /sys/kernel/tracing/available_events lists them",
			pattern);
	return 0;
}

char *tracepoints_page_format(void)
{
	return tracefs_instance_file_read(NULL, "events/header_page", NULL);
}
