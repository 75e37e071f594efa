// SPDX-License-Identifier: GPL-2.0-only
/* The code may come from any source: the module, or a runtime's own jitdump. */

#include "base/error.h"
#include "base/outfile.h"
#include "base/search.h"
#include "base/sort.h"
#include "format/jitdump/write.h"
#include "output/jitdump.h"

/* 'perf inject' makes a file for each index, so no two loads may share an index. */
static void write_events(struct jitdump_out *out, const struct profile *profile,
			 const struct code_event *const *events, size_t count)
{
	struct table loaded;

	table_init(&loaded, g_direct_hash, g_direct_equal);
	jitdump_write_header(out,
			     profile_machine(profile, events[0]->is_32_bit),
			     events[0]->pid, events[0]->time);
	for (size_t i = 0; i < count; i++) {
		const struct code_event *event = events[i];
		u32 loads_before = loaded.by_id->len;
		struct code code = *event->code;
		struct jitdump_origin origin = {
			event->time,
			event->pid,
			event->tid,
			table_add(&loaded, event->code) + 1,
		};

		code.addr = event->addr;
		if (origin.index > loads_before)
			jitdump_write_load(out, &origin, &code);
		else
			jitdump_write_move(out, &origin, event->moved_from,
					   event->addr, code.size);
	}
	table_exit(&loaded);
}

static int write_process(const struct profile *profile,
			 const struct code_event *const *events, size_t count,
			 const struct folder *dir, GPtrArray *names)
{
	char *name = g_strdup_printf("jit-%u.dump", events[0]->pid);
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

static int compare_pids(const void *a, const void *b, void *unused)
{
	return COMPARE((*(const struct code_event *const *)a)->pid,
		       (*(const struct code_event *const *)b)->pid);
}

int jitdumps_write(const struct profile *profile, const struct folder *dir,
		   GPtrArray *names)
{
	guint count = profile->code_events->len;
	g_autofree const struct code_event **events =
		g_new(const struct code_event *, count);

	for (guint i = 0; i < count; i++)
		events[i] = &g_array_index(profile->code_events,
					   struct code_event, i);
	/* The sort is stable, so each process's events stay in order. */
	sort_mostly_sorted(events, count, sizeof(void *), compare_pids, NULL);

	for (size_t first = 0, end; first < count; first = end) {
		end = COUNT_UP_TO(count, i, events[i]->pid, events[first]->pid);
		if (write_process(profile, events + first, end - first, dir,
				  names))
			return -1;
	}
	return 0;
}
