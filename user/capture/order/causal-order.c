// SPDX-License-Identifier: GPL-2.0-only
/*
 * A process event has the time of the CPU that it happened on, so under skew an effect can be
 * stamped before its cause. Two steps undo that. A "birth" is a fork or an exec.
 *
 * First, the events are ordered among themselves. A child's exec can seem to precede its fork, and
 * a mapping can seem to precede its exec. So an event waits for a birth that it depends on and that
 * is stamped up to the skew later, and takes that birth's time.
 *
 * Then the events are ordered against the samples. Births, names and mappings move earlier by the
 * skew, and exits move later.
 */

#include "base/search.h"
#include "capture/order/causal-order.h"

struct event {
	struct jitprof_record *record; /* NULL once it is emitted */
	struct event *awaited;
	GQueue waiters;
};

struct causal_order {
	GPtrArray *records;
};

struct pass {
	/* Queues of the births that are not yet emitted, by birth_key() */
	GHashTable *births;
	u64 skew;
	record_fn *emit;
	void *context;
};

struct causal_order *causal_order_create(void)
{
	struct causal_order *order = g_new(struct causal_order, 1);

	order->records = g_ptr_array_new();
	return order;
}

void causal_order_destroy(struct causal_order *order)
{
	g_ptr_array_set_free_func(order->records, g_free);
	g_ptr_array_unref(order->records);
	g_free(order);
}

void causal_order_add(struct causal_order *order,
		      const struct jitprof_record *record)
{
	g_ptr_array_add(order->records, g_memdup2(record, record->size));
}

/* A key is never NULL, even for id 0. */
static void *fork_key(u32 tid)
{
	return GSIZE_TO_POINTER((u64)tid << 2 | 1);
}

static void *exec_key(u32 pid)
{
	return GSIZE_TO_POINTER((u64)pid << 2 | 2);
}

static bool is_exec(const struct jitprof_record *record)
{
	return record->type == JOURNAL_COMM &&
	       ((const struct journal_comm *)record)->flags & JOURNAL_COMM_EXEC;
}

/* NULL unless @record is a birth. */
static void *birth_key(const struct jitprof_record *record)
{
	if (record->type == JOURNAL_FORK)
		return fork_key(((const struct journal_fork *)record)->tid);
	if (is_exec(record))
		return exec_key(((const struct journal_comm *)record)->pid);
	return NULL;
}

/* The births without which @record could not have happened. */
static void cause_keys(const struct jitprof_record *record, void *keys[2])
{
	const struct journal_mmap *map = (const void *)record;
	const struct journal_fork *fork = (const void *)record;
	const struct journal_comm *comm = (const void *)record;

	if (record->type == JOURNAL_FORK) {
		keys[0] = fork_key(fork->parent_tid);
		if (fork->pid != fork->parent_pid)
			keys[1] = exec_key(fork->parent_pid);
	} else if (record->type == JOURNAL_COMM) {
		keys[0] = fork_key(comm->tid);
	} else if (record->type == JOURNAL_MMAP) {
		keys[0] = fork_key(map->pid);
		keys[1] = exec_key(map->pid);
	}
}

static bool waits_for(const struct event *event, const struct event *other)
{
	while (event && event != other)
		event = event->awaited;
	return event;
}

static struct event *find_cause(const struct pass *pass, struct event *event)
{
	void *keys[2] = { 0 };

	cause_keys(event->record, keys);
	for (size_t i = 0; i < ARRAY_SIZE(keys) && keys[i]; i++) {
		GQueue *births = g_hash_table_lookup(pass->births, keys[i]);
		struct event *birth = births ? g_queue_peek_head(births) : NULL;

		/* Reused ids could otherwise close a circle. */
		if (birth &&
		    birth->record->time <= event->record->time + pass->skew &&
		    !waits_for(birth, event))
			return birth;
	}
	return NULL;
}

/* Emits @event, and puts the events that waited for @event at the head of @ready. */
static void emit_event(struct pass *pass, struct event *event, GQueue *ready)
{
	g_autofree struct jitprof_record *record =
		g_steal_pointer(&event->record);
	void *key = birth_key(record);
	struct event *waiter;

	if (key)
		g_queue_remove(g_hash_table_lookup(pass->births, key), event);
	while ((waiter = g_queue_pop_tail(&event->waiters))) {
		waiter->awaited = NULL;
		waiter->record->time = MAX(waiter->record->time, record->time);
		g_queue_push_head(ready, waiter);
	}

	if (record->type == JOURNAL_FORK)
		((struct journal_fork *)record)->doubt = 2 * pass->skew;
	if (record->type == JOURNAL_EXIT)
		record->time += pass->skew;
	else
		record->time -= pass->skew;
	pass->emit(pass->context, record);
}

static void offer(struct pass *pass, struct event *event)
{
	GQueue ready = G_QUEUE_INIT;

	for (; event; event = g_queue_pop_head(&ready)) {
		event->awaited = pass->skew ? find_cause(pass, event) : NULL;
		if (event->awaited)
			g_queue_push_tail(&event->awaited->waiters, event);
		else
			emit_event(pass, event, &ready);
	}
}

static void index_birth(struct pass *pass, struct event *event)
{
	void *key = birth_key(event->record);

	if (!key)
		return;
	if (!g_hash_table_contains(pass->births, key))
		g_hash_table_insert(pass->births, key, g_queue_new());
	g_queue_push_tail(g_hash_table_lookup(pass->births, key), event);
}

static int compare_times(const void *a, const void *b)
{
	return COMPARE((*(struct jitprof_record *const *)a)->time,
		       (*(struct jitprof_record *const *)b)->time);
}

/*
 * The caller has added all events that happened before @horizon was read from the clock. Emits the
 * events whose causes must have been added too. Returns a time before which no later call will emit
 * an event.
 */
u64 causal_order_release(struct causal_order *order, u64 horizon, u64 skew,
			 record_fn *emit, void *context)
{
	g_autoptr(GHashTable) births =
		g_hash_table_new_full(NULL, NULL, NULL,
				      (GDestroyNotify)g_queue_free);
	struct pass pass = { births, skew, emit, context };
	GPtrArray *records = order->records;
	guint count = records->len;
	struct event *events = g_new0(struct event, count);

	g_ptr_array_sort(records, compare_times);
	for (guint i = 0; i < count; i++) {
		events[i].record = records->pdata[i];
		index_birth(&pass, &events[i]);
	}
	for (guint i = 0; i < count && events[i].record->time < horizon - skew;
	     i++)
		offer(&pass, &events[i]);

	g_ptr_array_set_size(records, 0);
	for (guint i = 0; i < count; i++) {
		g_queue_clear(&events[i].waiters);
		if (events[i].record)
			g_ptr_array_add(records, events[i].record);
	}
	g_free(events);
	return horizon - 2 * skew;
}
