// SPDX-License-Identifier: GPL-2.0-only

#include "diagnosis/overview.h"
#include "base/search.h"

static const struct event *choose_event(const struct profile *profile)
{
	if (profile->event->is_cpu)
		return profile->event;
	for (guint i = 0; i < profile->events->len; i++) {
		const struct event *event = profile->events->pdata[i];

		if (event->is_cpu && profile_amount(profile, event, false))
			return event;
	}
	return NULL;
}

static void destroy_process(void *data)
{
	struct process_overview *process = data;

	g_ptr_array_unref(process->refusals);
	g_free(process);
}

static void add_trace(struct overview *overview, const struct trace *trace)
{
	struct process_overview *process = overview_of(overview, trace->thread);

	overview->samples += trace->count;
	overview->kinds[trace->kind] += trace->count;
	if (!trace->thread->runtime)
		return;
	if (!process) {
		process = g_new0(struct process_overview, 1);
		process->thread = trace->thread;
		process->refusals = g_ptr_array_new();
		g_ptr_array_add(overview->processes, process);
		g_hash_table_insert(overview->by_pid,
				    GUINT_TO_POINTER(trace->thread->pid),
				    process);
	}
	process->samples += trace->count;
	process->kinds[trace->kind] += trace->count;
}

/* @until has, for each of the process's topics, the end of what has been counted. */
static void add_watch(struct process_overview *process, u64 *until,
		      const struct runtime_event *watch,
		      const struct profile *profile)
{
	u64 end = MIN(watch->time + watch->duration, profile->end_time);

	for (int topic = 0; topic < NR_TOPICS; topic++) {
		u64 start = MAX(watch->time,
				MAX(until[topic], profile->start_time));

		if (!(watch->numbers.topics >> topic & 1) || end <= start)
			continue;
		if (!process->watched[topic])
			process->watched_since[topic] = start;
		process->watched[topic] += end - start;
		until[topic] = end;
	}
}

/* A refusal ends a watch that was to last as long as the process. */
static void add_refusal(struct process_overview *process, u64 *until,
			const struct runtime_event *refusal)
{
	for (int topic = 0; topic < NR_TOPICS; topic++) {
		u64 end = MAX(refusal->time, process->watched_since[topic]);

		if (!(refusal->numbers.topics >> topic & 1) ||
		    until[topic] <= end)
			continue;
		process->watched[topic] -=
			MIN(until[topic] - end, process->watched[topic]);
		until[topic] = end;
	}
	for (guint i = 0; i < process->refusals->len; i++) {
		const struct runtime_event *known = process->refusals->pdata[i];

		if (!strcmp(known->reason, refusal->reason) &&
		    known->numbers.topics == refusal->numbers.topics)
			return;
	}
	if (process->refusals->len < 2 * NR_TOPICS)
		g_ptr_array_add(process->refusals, (void *)refusal);
}

/* Returns what @table has for @key, which is zeroed at first. */
static void *entry_of(GHashTable *table, const void *key, size_t size)
{
	void *entry = g_hash_table_lookup(table, key);

	if (!entry) {
		entry = g_malloc0(size);
		g_hash_table_insert(table, (void *)key, entry);
	}
	return entry;
}

/* A pause that began in the period before is in no other period, so its beginning counts too. */
static u64 time_that_counts(const struct runtime_event *pause,
			    const struct profile *profile)
{
	u64 since = profile->is_in_series && !profile->skipped ?
			    0 :
			    profile->start_time;

	return MIN(pause->time + pause->duration, profile->end_time) -
	       MAX(pause->time, since);
}

/* @stopped has a struct pauses for each process, or thread, that is stopped as one. */
static void add_pause(struct process_overview *process, GHashTable *stopped,
		      const struct runtime_event *pause,
		      const struct profile *profile)
{
	struct pauses *pauses = entry_of(stopped,
					 pause->flags & RUNTIME_ONE_THREAD ?
						 (const void *)pause->thread :
						 process,
					 sizeof(*pauses));

	pauses->tally.count++;
	pauses->tally.time += pause->duration;
	pauses->counted += time_that_counts(pause, profile);
	if (!pauses->longest || pause->duration > pauses->longest->duration)
		pauses->longest = pause;
	process->pauses_are_of_one_thread |=
		process->pauses.longest && pause->flags & RUNTIME_ONE_THREAD &&
		process->pauses.longest->thread != pause->thread;
	if (pauses->tally.time >= process->pauses.tally.time)
		process->pauses = *pauses;
}

static void add_events(struct overview *overview)
{
	g_autoptr(GHashTable) states =
		g_hash_table_new_full(NULL, NULL, NULL, g_free);

	profile_for_each_runtime_event(overview->profile, event)
	{
		struct process_overview *process =
			overview_of(overview, event->thread);
		u64 *until;

		if (!process)
			continue;
		until = entry_of(states, process->watched,
				 sizeof(process->watched));
		if (runtime_event_is_pause(event))
			add_pause(process, states, event, overview->profile);
		if (event->kind == RUNTIME_WATCH)
			add_watch(process, until, event, overview->profile);
		else if (event->kind == RUNTIME_REFUSAL)
			add_refusal(process, until, event);
		else if (event->kind == RUNTIME_COLLECTION_PAUSE)
			process->collections.time += event->duration;
		process->collections.count += event->kind == RUNTIME_COLLECTION;
		process->deopts += event->kind == RUNTIME_DEOPT;
		process->routine_deopts += event->kind == RUNTIME_DEOPT &&
					   event->flags & RUNTIME_ROUTINE;
		process->decisions += event->kind == RUNTIME_INLINING &&
				      event->time >=
					      overview->profile->start_time;
	}
}

static int busier_first(const void *left, const void *right)
{
	const struct process_overview *a = *(void *const *)left,
				      *b = *(void *const *)right;

	return COMPARE(b->samples, a->samples);
}

void overview_init(struct overview *overview, const struct profile *profile)
{
	*overview = (struct overview){
		profile, choose_event(profile),
		.processes = g_ptr_array_new_with_free_func(destroy_process),
		.by_pid = g_hash_table_new(NULL, NULL)
	};
	for (guint i = 0; i < profile->traces.by_id->len; i++) {
		const struct trace *trace = profile->traces.by_id->pdata[i];

		if (overview_counts(overview, trace) && trace->count)
			add_trace(overview, trace);
	}
	g_ptr_array_sort(overview->processes, busier_first);
	add_events(overview);
}

void overview_exit(struct overview *overview)
{
	g_hash_table_unref(overview->by_pid);
	g_ptr_array_unref(overview->processes);
}
