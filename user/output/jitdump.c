// SPDX-License-Identifier: GPL-2.0-only
/* The code may come from any source: the module, or a runtime's own jitdump. */

#include "base/error.h"
#include "base/outfile.h"
#include "base/search.h"
#include "format/jitdump/write.h"
#include "output/jitdump.h"

/* 'perf inject' makes a file for each index, so no two loads may share an index. */
static void write_events(struct jitdump_out *out, const struct profile *profile,
			 const struct code_event *events, size_t count)
{
	g_autoptr(GHashTable) indexes = g_hash_table_new(NULL, NULL);

	jitdump_write_header(out, profile_machine(profile, events->is_32_bit),
			     events->pid, events->time);
	for (size_t i = 0; i < count; i++) {
		const struct code_event *event = &events[i];
		struct code code = *event->code;
		struct jitdump_origin origin = {
			event->time,
			event->pid,
			event->tid,
			GPOINTER_TO_SIZE(
				g_hash_table_lookup(indexes, event->code)),
		};

		if (origin.index) {
			jitdump_write_move(out, &origin, event->moved_from,
					   event->addr, code.size);
			continue;
		}
		origin.index = g_hash_table_size(indexes) + 1;
		g_hash_table_insert(indexes, (void *)event->code,
				    GSIZE_TO_POINTER(origin.index));
		code.addr = event->addr;
		jitdump_write_load(out, &origin, &code);
	}
}

static int write_process(const struct profile *profile,
			 const struct code_event *events, size_t count,
			 const struct folder *dir, GPtrArray *names)
{
	char *name = g_strdup_printf("jit-%u.dump", events->pid);
	struct jitdump_out dump = { 0 };
	struct outfile out;

	g_ptr_array_add(names, name);
	if (outfile_open_in(&out, dir, name))
		return -1;
	dump.file = out.stream;
	write_events(&dump, profile, events, count);
	if (!jitdump_out_is_sound(&dump)) {
		failure_set(
			"a record is too large for %s; convert to another format",
			out.path);
		return outfile_abandon(&out);
	}
	return outfile_close(&out);
}

static int compare_pids(const void *a, const void *b)
{
	return COMPARE(((const struct code_event *)a)->pid,
		       ((const struct code_event *)b)->pid);
}

int jitdumps_write(const struct profile *profile, const struct folder *dir,
		   GPtrArray *names)
{
	g_autoptr(GArray) sorted = g_array_copy(profile->code_events);
	const struct code_event *events;

	/* The sort is stable, so each process's events stay in order. */
	g_array_sort(sorted, compare_pids);
	events = (const struct code_event *)sorted->data;

	for (size_t first = 0, end; first < sorted->len; first = end) {
		end = COUNT_UP_TO(sorted->len, i, events[i].pid,
				  events[first].pid);
		if (write_process(profile, events + first, end - first, dir,
				  names))
			return -1;
	}
	return 0;
}
