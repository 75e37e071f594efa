// SPDX-License-Identifier: GPL-2.0-only

#include "capture/off-cpu.h"
#include "journal/record.h"
#include "source/counters.h"

struct waiting_thread {
	u32 pid;
	/*
	 * The records since the thread left its CPU: a sample for each event, and the context
	 * switch
	 */
	GPtrArray *records;
};

struct off_cpu {
	const GArray *counters;
	GHashTable *by_tid;
};

static void destroy_thread(void *thread)
{
	g_ptr_array_unref(((struct waiting_thread *)thread)->records);
	g_free(thread);
}

static GHashTable *create_table(void)
{
	return g_hash_table_new_full(NULL, NULL, NULL, destroy_thread);
}

struct off_cpu *off_cpu_create(const GArray *counters)
{
	return g_memdup2(&(struct off_cpu){ counters, create_table() },
			 sizeof(struct off_cpu));
}

void off_cpu_destroy(struct off_cpu *off_cpu)
{
	g_hash_table_unref(off_cpu->by_tid);
	g_free(off_cpu);
}

/*
 * The record of a thread's return to a CPU may have been lost, so a new record replaces the last
 * record of the same kind.
 */
static gboolean same_kind(const void *left, const void *right)
{
	const struct jitprof_sample_record *a = left, *b = right;

	return a->record.type == b->record.type &&
	       (a->record.type == JOURNAL_SWITCH || a->tag == b->tag);
}

static void remember(struct off_cpu *off_cpu, u32 pid, u32 tid,
		     const struct jitprof_record *record)
{
	struct waiting_thread *thread =
		g_hash_table_lookup(off_cpu->by_tid, GUINT_TO_POINTER(tid));
	guint last;

	if (!thread) {
		thread = g_new(struct waiting_thread, 1);
		thread->records = g_ptr_array_new_with_free_func(g_free);
		g_hash_table_insert(off_cpu->by_tid, GUINT_TO_POINTER(tid),
				    thread);
	}
	thread->pid = pid;
	if (g_ptr_array_find_with_equal_func(thread->records, record, same_kind,
					     &last))
		g_ptr_array_remove_index(thread->records, last);
	g_ptr_array_add(thread->records, g_memdup2(record, record->size));
}

static bool is_leaving(const struct off_cpu *off_cpu,
		       const struct jitprof_sample_record *sample)
{
	return sample->record.type == JITPROF_RECORD_SAMPLE &&
	       sample->tag < off_cpu->counters->len &&
	       g_array_index(off_cpu->counters, struct counter, sample->tag)
			       .kind == JOURNAL_EVENT_LEAVE;
}

void off_cpu_apply(struct off_cpu *off_cpu, const struct jitprof_record *record)
{
	const struct jitprof_sample_record *sample = (const void *)record;
	const struct journal_switch *change = (const void *)record;

	if (is_leaving(off_cpu, sample))
		remember(off_cpu, sample->pid, sample->tid, record);
	else if (record->type == JOURNAL_SWITCH &&
		 change->kind != JOURNAL_SWITCH_IN)
		remember(off_cpu, change->pid, change->tid, record);
	else if (record->type == JOURNAL_SWITCH)
		g_hash_table_remove(off_cpu->by_tid,
				    GUINT_TO_POINTER(change->tid));
}

/* A thread that has exited has left its CPU too, but is skipped, since it will never return. */
void off_cpu_repeat(struct off_cpu *off_cpu, const struct processes *processes,
		    u64 time, record_fn *emit, void *context)
{
	g_autoptr(GHashTable) all = off_cpu->by_tid;
	const struct waiting_thread *thread;
	GHashTableIter iter;
	void *tid;

	off_cpu->by_tid = create_table();
	g_hash_table_iter_init(&iter, all);
	while (g_hash_table_iter_next(&iter, &tid, (void **)&thread)) {
		const struct process *process =
			processes_find(processes, thread->pid);

		if (!process || !g_hash_table_contains(process->threads, tid))
			continue;
		for (guint i = 0; i < thread->records->len; i++) {
			struct jitprof_record *record =
				thread->records->pdata[i];

			record->time = time;
			emit(context, record);
		}
	}
}
