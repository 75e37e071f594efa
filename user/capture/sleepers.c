// SPDX-License-Identifier: GPL-2.0-only

#include "capture/sleepers.h"
#include "journal/record.h"
#include "source/counters.h"

struct sleeper {
	u32 pid;
	GPtrArray *
		records; /* since it left: a sample for each event, and the switch */
};

struct sleepers {
	const GArray *counters;
	GHashTable *by_tid;
};

void sleepers_find(const GArray *pids, u64 time, record_fn *emit, void *context)
{
	struct journal_switch asleep = {
		.record = RECORD_HEAD(asleep, JOURNAL_SWITCH, time),
		.kind = JOURNAL_SWITCH_ASLEEP,
	};

	for (guint i = 0; i < pids->len; i++) {
		g_autoptr(GArray) tids =
			g_array_new(FALSE, FALSE, sizeof(pid_t));

		asleep.pid = g_array_index(pids, pid_t, i);
		proc_list_threads((pid_t)asleep.pid, tids);
		for (guint j = 0; j < tids->len; j++) {
			asleep.tid = g_array_index(tids, pid_t, j);
			if (proc_is_asleep((pid_t)asleep.pid,
					   (pid_t)asleep.tid))
				emit(context, &asleep.record);
		}
	}
}

static void destroy_sleeper(void *sleeper)
{
	g_ptr_array_unref(((struct sleeper *)sleeper)->records);
	g_free(sleeper);
}

static GHashTable *create_table(void)
{
	return g_hash_table_new_full(NULL, NULL, NULL, destroy_sleeper);
}

struct sleepers *sleepers_create(const GArray *counters)
{
	return g_memdup2(&(struct sleepers){ counters, create_table() },
			 sizeof(struct sleepers));
}

void sleepers_destroy(struct sleepers *sleepers)
{
	g_hash_table_unref(sleepers->by_tid);
	g_free(sleepers);
}

/* A return may have been lost, so a record takes the place of the last of its kind. */
static gboolean same_kind(const void *left, const void *right)
{
	const struct jitprof_sample_record *a = left, *b = right;

	return a->record.type == b->record.type &&
	       (a->record.type == JOURNAL_SWITCH || a->tag == b->tag);
}

static void remember(struct sleepers *sleepers, u32 pid, u32 tid,
		     const struct jitprof_record *record)
{
	struct sleeper *sleeper =
		g_hash_table_lookup(sleepers->by_tid, GUINT_TO_POINTER(tid));
	guint last;

	if (!sleeper) {
		sleeper = g_new(struct sleeper, 1);
		sleeper->records = g_ptr_array_new_with_free_func(g_free);
		g_hash_table_insert(sleepers->by_tid, GUINT_TO_POINTER(tid),
				    sleeper);
	}
	sleeper->pid = pid;
	if (g_ptr_array_find_with_equal_func(sleeper->records, record,
					     same_kind, &last))
		g_ptr_array_remove_index(sleeper->records, last);
	g_ptr_array_add(sleeper->records, g_memdup2(record, record->size));
}

static bool is_leaving(const struct sleepers *sleepers,
		       const struct jitprof_sample_record *sample)
{
	return sample->record.type == JITPROF_RECORD_SAMPLE &&
	       sample->tag < sleepers->counters->len &&
	       g_array_index(sleepers->counters, struct counter, sample->tag)
			       .kind == JOURNAL_EVENT_LEAVE;
}

void sleepers_apply(struct sleepers *sleepers,
		    const struct jitprof_record *record)
{
	const struct jitprof_sample_record *sample = (const void *)record;
	const struct journal_switch *change = (const void *)record;

	if (is_leaving(sleepers, sample))
		remember(sleepers, sample->pid, sample->tid, record);
	else if (record->type == JOURNAL_SWITCH &&
		 change->kind != JOURNAL_SWITCH_IN)
		remember(sleepers, change->pid, change->tid, record);
	else if (record->type == JOURNAL_SWITCH)
		g_hash_table_remove(sleepers->by_tid,
				    GUINT_TO_POINTER(change->tid));
}

/* One that has exited left its CPU too, and for good. */
void sleepers_repeat(struct sleepers *sleepers,
		     const struct processes *processes, u64 time,
		     record_fn *emit, void *context)
{
	g_autoptr(GHashTable) all = sleepers->by_tid;
	const struct sleeper *sleeper;
	GHashTableIter iter;
	void *tid;

	sleepers->by_tid = create_table();
	g_hash_table_iter_init(&iter, all);
	while (g_hash_table_iter_next(&iter, &tid, (void **)&sleeper)) {
		const struct process *process =
			processes_find(processes, sleeper->pid);

		if (!process || !g_hash_table_contains(process->threads, tid))
			continue;
		for (guint i = 0; i < sleeper->records->len; i++) {
			struct jitprof_record *record =
				sleeper->records->pdata[i];

			record->time = time;
			emit(context, record);
		}
	}
}
