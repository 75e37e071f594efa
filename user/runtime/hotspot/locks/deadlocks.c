// SPDX-License-Identifier: GPL-2.0-only

#include "runtime/hotspot/locks/deadlocks.h"
#include "base/clock.h"
#include "base/search.h"
#include "journal/record.h"
#include "process/proc.h"
#include "process/timens.h"
#include "runtime/hotspot/vm/threads.h"

#define INTERVAL (NSEC_PER_SEC / 2)
#define CONFIRMATION_DELAY (20 * NSEC_PER_MSEC)
/* The readings take at most one part in this many of the reader's time. */
#define TIME_PARTS 500

static void forget_records(struct deadlocks *deadlocks)
{
	g_clear_pointer(&deadlocks->told, g_hash_table_unref);
	g_clear_pointer(&deadlocks->records, g_ptr_array_unref);
}

void deadlocks_exit(struct deadlocks *deadlocks)
{
	forget_records(deadlocks);
	g_clear_pointer(&deadlocks->last, g_hash_table_unref);
}

static struct lock_wait_seen *wait_of(GHashTable *waits, u64 thread)
{
	return waits ? g_hash_table_lookup(waits, hash_key(thread)) : NULL;
}

/* Each thread waits for one owner, so a walk from any thread ends, or runs into a cycle. Returns one wait of each. */
static GPtrArray *find_cycles(GHashTable *waits)
{
	g_autoptr(GHashTable) walked_from = g_hash_table_new(NULL, NULL);
	GPtrArray *cycles = g_ptr_array_new();
	struct lock_wait_seen *first;
	GHashTableIter iter;

	g_hash_table_iter_init(&iter, waits);
	while (g_hash_table_iter_next(&iter, NULL, (void **)&first)) {
		struct lock_wait_seen *wait = first;

		for (; wait && !g_hash_table_contains(walked_from, wait);
		     wait = wait_of(waits, wait->owner))
			g_hash_table_insert(walked_from, wait, first);
		if (wait && g_hash_table_lookup(walked_from, wait) == first)
			g_ptr_array_add(cycles, wait);
	}
	return cycles;
}

/*
 * Returns the length of the cycle through @first if the last reading had the same one, and otherwise 0. Threads
 * that take turns at one lock can look like a cycle too.
 */
static u32 confirm(const struct deadlocks *deadlocks, GHashTable *waits,
		   const struct lock_wait_seen *first)
{
	g_autoptr(GHashTable) locks = g_hash_table_new(NULL, NULL);
	const struct lock_wait_seen *wait = first;

	do {
		const struct lock_wait_seen *before =
			wait_of(deadlocks->last, wait->thread);

		if (!before || before->lock != wait->lock ||
		    before->owner != wait->owner ||
		    !g_hash_table_add(locks, hash_key(wait->lock)))
			return 0;
		wait = wait_of(waits, wait->owner);
	} while (wait != first);
	return g_hash_table_size(locks);
}

/* Returns the reader's tids by the JVM's own, or NULL if they are the same. */
static GHashTable *translate_tids(const struct process *process)
{
	GHashTableIter iter;
	GHashTable *tids;
	void *tid;

	if (process->view.inner_pid == process->pid)
		return NULL;
	tids = g_hash_table_new(NULL, NULL);
	g_hash_table_iter_init(&iter, process->threads);
	while (g_hash_table_iter_next(&iter, &tid, NULL))
		g_hash_table_insert(
			tids,
			GUINT_TO_POINTER(proc_inner_tid((pid_t)process->pid,
							GPOINTER_TO_INT(tid))),
			tid);
	return tids;
}

static u32 tid_of(const struct hotspot *vm, GHashTable *tids, u64 thread)
{
	u32 tid = hotspot_tid_of(vm, thread);

	return tids ? GPOINTER_TO_UINT(
			      g_hash_table_lookup(tids,
						  GUINT_TO_POINTER(tid))) :
		      tid;
}

static void keep_cycle(struct deadlocks *deadlocks,
		       const struct process *process, GHashTable *waits,
		       const struct lock_wait_seen *wait, u32 length)
{
	const struct hotspot *vm = deadlocks->reader.objects.vm;
	g_autoptr(GHashTable) tids = translate_tids(process);
	u64 now = kernel_time_ns();

	deadlocks->told = deadlocks->told ?: g_hash_table_new(NULL, NULL);
	deadlocks->records = deadlocks->records ?:
				     g_ptr_array_new_with_free_func(g_free);
	for (u32 i = 0; i < length; i++, wait = wait_of(waits, wait->owner)) {
		g_autofree char *class =
			lock_reader_class(&deadlocks->reader, wait);
		struct journal_deadlock link = {
			RECORD_HEAD(link, JOURNAL_DEADLOCK, now),
			process->pid,
			tid_of(vm, tids, wait->thread),
			tid_of(vm, tids, wait->owner),
			i ? 0 : length,
			wait->lock,
		};

		g_hash_table_add(deadlocks->told, hash_key(wait->thread));
		g_ptr_array_add(deadlocks->records,
				record_with_text(&link, sizeof(link), class));
	}
}

static bool is_told(const struct deadlocks *deadlocks, u64 thread)
{
	return deadlocks->told &&
	       g_hash_table_contains(deadlocks->told, hash_key(thread));
}

void deadlocks_poll(struct deadlocks *deadlocks, const struct hotspot *vm,
		    const struct process *process)
{
	g_autoptr(GPtrArray) cycles = NULL;
	bool is_in_doubt = false;
	GHashTable *waits;
	u64 start, now;

	if (monotonic_ns() < deadlocks->next_reading)
		return;
	lock_reader_prepare(&deadlocks->reader, vm);
	start = clock_ns(CLOCK_THREAD_CPUTIME_ID);
	waits = lock_reader_read(&deadlocks->reader);
	cycles = find_cycles(waits);
	for (guint i = 0; i < cycles->len; i++) {
		const struct lock_wait_seen *wait = cycles->pdata[i];
		u32 length = confirm(deadlocks, waits, wait);

		if (length && !is_told(deadlocks, wait->thread))
			keep_cycle(deadlocks, process, waits, wait, length);
		is_in_doubt |= !length;
	}

	now = monotonic_ns();
	deadlocks->next_reading =
		is_in_doubt && !deadlocks->was_in_doubt ?
			now + CONFIRMATION_DELAY :
			now + MAX(INTERVAL,
				  (clock_ns(CLOCK_THREAD_CPUTIME_ID) - start) *
					  TIME_PARTS);
	deadlocks->was_in_doubt = is_in_doubt && !deadlocks->was_in_doubt;
	g_clear_pointer(&deadlocks->last, g_hash_table_unref);
	deadlocks->last = waits;
}

/* A deadlock that lasts is found again for the next journal. */
void deadlocks_write(struct deadlocks *deadlocks,
		     struct journal_writer *journal)
{
	if (!deadlocks->records)
		return;
	for (guint i = 0; i < deadlocks->records->len; i++)
		journal_append(journal, deadlocks->records->pdata[i]);
	forget_records(deadlocks);
	deadlocks->next_reading = 0;
}
