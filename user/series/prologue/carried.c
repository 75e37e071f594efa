// SPDX-License-Identifier: GPL-2.0-only

#include "series/prologue/carried.h"

void carried_init(struct carried *carried, struct recording *ended,
		  const struct processes *living)
{
	*carried = (struct carried){
		ended, living,
		.sources =
			g_hash_table_new_full(NULL, NULL, NULL,
					      (GDestroyNotify)g_ptr_array_unref)
	};
	live_code_init(&carried->live, &ended->codemap, living->by_pid,
		       ended->profile->end_time);
}

void carried_exit(struct carried *carried)
{
	g_hash_table_unref(carried->sources);
	live_code_exit(&carried->live);
}

void carried_add(struct carried *carried, const void *source, u64 addr)
{
	if (!carried_has(carried, source))
		g_hash_table_insert(carried->sources, (void *)source,
				    g_ptr_array_new());
	g_ptr_array_add(g_hash_table_lookup(carried->sources, source),
			GSIZE_TO_POINTER(addr));
}

bool carried_has(const struct carried *carried, const void *source)
{
	return g_hash_table_contains(carried->sources, source);
}

/* A 32-bit program may have extended the address's sign. */
bool carried_take_address(struct carried *carried, const void *source, u64 addr)
{
	GPtrArray *addresses = g_hash_table_lookup(carried->sources, source);

	return addresses &&
	       (g_ptr_array_remove_fast(addresses, GSIZE_TO_POINTER(addr)) ||
		g_ptr_array_remove_fast(addresses,
					GSIZE_TO_POINTER((u32)addr)));
}

void *carried_thread(const struct carried *carried, u32 pid, u32 tid, u64 time)
{
	const struct process *process = processes_find(carried->living, pid);
	const struct history *threads = &carried->ended->threads;
	void *then = history_at(threads, tid, time);

	return process &&
			       g_hash_table_contains(process->threads,
						     GUINT_TO_POINTER(tid)) &&
			       then == history_at(threads, tid,
						  carried->live.time) ?
		       then :
		       NULL;
}
