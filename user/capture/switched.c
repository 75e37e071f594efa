// SPDX-License-Identifier: GPL-2.0-only

#include <stdio.h>

#include "capture/switched.h"
#include "runtime/left-off.h"

static u32 bit_of(const struct runtime *runtime)
{
	return 1U << (runtime - runtimes);
}

void switched_tell_cost(struct switched *switched,
			const struct runtime *runtime)
{
	if (runtime->cost && !(switched->told & bit_of(runtime)))
		fprintf(stderr,
			"jitprof-read: %s is made to announce its functions, so %s; --no-switch avoids that\n",
			runtime->name, runtime->cost);
	switched->told |= bit_of(runtime);
}

void switched_note(struct switched *switched, const struct process *process,
		   struct journal_writer *journal)
{
	const struct runtime *runtime = process->runtime;
	const char *why;

	if (!runtime || process->borrows_runtime)
		return;
	why = why_left_off(runtime, process->signs);
	if (why && !(switched->off & bit_of(runtime)))
		journal_remark(journal, process->since, "%s" LEFT_OFF "%s",
			       runtime->name, why);
	if (why) {
		switched->off |= bit_of(runtime);
	} else if (process->litters) {
		switched->on |= bit_of(runtime);
		switched_tell_cost(switched, runtime);
	}
}

void switched_renew(struct switched *switched,
		    const struct processes *processes,
		    struct journal_writer *journal)
{
	const struct process *process;
	GHashTableIter iter;

	switched->off = 0;
	g_hash_table_iter_init(&iter, processes->by_pid);
	while (g_hash_table_iter_next(&iter, NULL, (void **)&process))
		switched_note(switched, process, journal);
}

void switched_tell_caveats(const struct switched *switched)
{
	for (const struct runtime *row = runtimes; row->program; row++) {
		if (row->caveat && switched->on & bit_of(row))
			fprintf(stderr,
				"jitprof-read: the command failed. If it does not fail alone, the cause may be that, %s; --no-switch avoids that\n",
				row->caveat);
	}
}
