// SPDX-License-Identifier: GPL-2.0-only
/*
 * A sample shows where a thread left its CPU, and a process event shows when the thread came back.
 *
 * With skew between CPUs, the return can be stamped before the departure. Such a return finds no
 * wait to end, and instead cancels a wait that begins within the skew after it.
 */

#include "journal/replay.h"
#include "name/samples/waits.h"

struct waiter {
	struct wait wait; /* its @from is 0 while the thread runs */
	u64 early_return;
	bool exited;
};

struct search {
	GHashTable *waiters; /* by tid */
	struct wait_search options;
};

static void destroy_waiter(void *waiter)
{
	g_free(((struct waiter *)waiter)->wait.sample);
	g_free(waiter);
}

static struct waiter *waiter_of(struct search *search, u32 pid, u32 tid)
{
	struct waiter *waiter =
		g_hash_table_lookup(search->waiters, GUINT_TO_POINTER(tid));

	if (!waiter) {
		waiter = g_new0(struct waiter, 1);
		g_hash_table_insert(search->waiters, GUINT_TO_POINTER(tid),
				    waiter);
	}
	waiter->wait.pid = pid;
	waiter->wait.tid = tid;
	return waiter;
}

static void end_wait(struct search *search, struct wait *wait, u64 time)
{
	struct wait ended = *wait;

	ended.until = time;
	if (wait->state != STATE_PREEMPTED)
		ended.state =
			wait->sample && wait->sample->flags &
						JITPROF_SAMPLE_UNINTERRUPTIBLE ?
				STATE_UNINTERRUPTIBLE :
				STATE_SLEEPING;
	if (wait->from && time > wait->from)
		search->options.take(search->options.context, &ended);
	wait->from = 0;
}

/*
 * Begins a wait, or gives a stack to the wait of a thread that was found asleep. An earlier wait whose end
 * was lost has no known length, and is dropped.
 */
static void take_sample(struct search *search,
			const struct jitprof_sample_record *sample)
{
	struct waiter *waiter = waiter_of(search, sample->pid, sample->tid);
	u64 time = sample->record.time;
	bool is_over = waiter->early_return &&
		       time - waiter->early_return <= search->options.skew;

	if (!(sample->flags & JOURNAL_SAMPLE_FOUND))
		waiter->wait.from = is_over || waiter->exited ? 0 : time;
	g_free(waiter->wait.sample);
	waiter->wait.sample = g_memdup2(sample, sample->record.size);
	waiter->early_return = 0;
}

static void take_switch(struct search *search,
			const struct journal_switch *change)
{
	struct waiter *waiter = waiter_of(search, change->pid, change->tid);
	u64 time = change->record.time;

	if (change->kind == JOURNAL_SWITCH_IN) {
		waiter->early_return = waiter->wait.from ? 0 : time;
		end_wait(search, &waiter->wait, time);
		g_clear_pointer(&waiter->wait.sample, g_free);
		return;
	}
	waiter->wait.state = change->kind == JOURNAL_SWITCH_PREEMPTED ?
				     STATE_PREEMPTED :
				     STATE_SLEEPING;
	if (change->kind == JOURNAL_SWITCH_ASLEEP && !waiter->wait.sample)
		waiter->wait.from = time;
}

/* An exit has been delayed by the skew, so it follows the thread's last departure from a CPU. */
static void take_exit(struct search *search, const struct journal_task *task)
{
	struct waiter *waiter = waiter_of(search, task->pid, task->tid);

	waiter->wait.from = 0;
	waiter->exited = true;
}

/* The idle task has the id 0, and a task that has been reaped has -1. */
static bool is_thread(u32 tid)
{
	return tid && tid != UINT32_MAX;
}

static void take_record(void *context, const struct jitprof_record *record)
{
	struct search *search = context;
	const struct jitprof_sample_record *sample = (const void *)record;
	const struct journal_fork *fork = (const void *)record;
	const struct journal_comm *comm = (const void *)record;

	if (record->type == JITPROF_RECORD_SAMPLE &&
	    sample->tag == search->options.tag && is_thread(sample->tid))
		take_sample(search, sample);
	else if (record->type == JOURNAL_SWITCH)
		take_switch(search, (const void *)record);
	else if (record->type == JOURNAL_EXIT)
		take_exit(search, (const void *)record);
	else if (record->type == JOURNAL_FORK)
		g_hash_table_remove(search->waiters,
				    GUINT_TO_POINTER(fork->tid));
	else if (record->type == JOURNAL_COMM &&
		 comm->flags & JOURNAL_COMM_EXEC)
		waiter_of(search, comm->pid, comm->tid)->exited = false;
}

bool waits_find(const struct journal *journal, struct wait_search options)
{
	g_autoptr(GHashTable) waiters =
		g_hash_table_new_full(NULL, NULL, NULL, destroy_waiter);
	struct search search = { waiters, options };
	bool is_whole = journal_replay(journal, take_record, &search);
	GHashTableIter iter;
	void *waiter;

	g_hash_table_iter_init(&iter, waiters);
	while (g_hash_table_iter_next(&iter, NULL, &waiter))
		end_wait(&search, &((struct waiter *)waiter)->wait,
			 options.end);
	return is_whole;
}
