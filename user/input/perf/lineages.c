// SPDX-License-Identifier: GPL-2.0-only

#include "input/perf/lineages.h"
#include "journal/record.h"

void lineages_init(struct lineages *lineages)
{
	*lineages = (struct lineages){ g_ptr_array_new_with_free_func(g_free),
				       g_hash_table_new(NULL, NULL),
				       g_hash_table_new(NULL, NULL) };
}

void lineages_exit(struct lineages *lineages)
{
	g_hash_table_unref(lineages->announcers);
	g_hash_table_unref(lineages->by_pid);
	g_ptr_array_unref(lineages->all);
}

struct lineage *lineages_get(struct lineages *lineages, u32 pid)
{
	void *key = GUINT_TO_POINTER(pid);
	struct lineage *lineage = g_hash_table_lookup(lineages->by_pid, key);

	if (!lineage) {
		lineage = g_new0(struct lineage, 1);
		g_ptr_array_add(lineages->all, lineage);
		g_hash_table_insert(lineages->by_pid, key, lineage);
	}
	return lineage;
}

void lineages_apply(struct lineages *lineages,
		    const struct jitprof_record *record)
{
	if (record_is_new_process(record)) {
		const struct journal_fork *fork = (const void *)record;
		void *pid = GUINT_TO_POINTER(fork->pid);

		g_hash_table_remove(lineages->announcers, pid);
		g_hash_table_insert(lineages->by_pid, pid,
				    lineages_get(lineages, fork->parent_pid));
	} else if (record_is_exec(record)) {
		void *pid = GUINT_TO_POINTER(
			((const struct journal_comm *)record)->pid);

		if (!g_hash_table_contains(lineages->announcers, pid))
			g_hash_table_remove(lineages->by_pid, pid);
	}
}

void lineages_add_announcer(struct lineages *lineages, u32 pid)
{
	g_hash_table_add(lineages->announcers, GUINT_TO_POINTER(pid));
}

bool lineages_select_code(const struct lineages *lineages)
{
	for (guint i = 0; i < lineages->all->len; i++) {
		const struct lineage *lineage = lineages->all->pdata[i];

		if (lineage->has_code && lineage->is_selected)
			return true;
	}
	return false;
}
