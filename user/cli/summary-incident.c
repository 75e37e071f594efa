// SPDX-License-Identifier: GPL-2.0-only

#include "cli/summary-incident.h"
#include "base/clock.h"
#include "base/search.h"
#include "base/text.h"
#include "cli/summary-row.h"
#include "cli/warnings.h"
#include "runtime/runtime.h"

#define DEADLOCK_LINES 24
#define LOCKS_LISTED 3
#define STUCK_TIME NSEC_PER_SEC

/* The waits for a process's locks of one class. Only a monitor has an address that stays the same. */
struct contention {
	const struct function *class;
	u32 pid;
	u64 time;
	u64 count;
	GHashTable *addresses; /* the time for each monitor */
};

void summary_print_deadlocks(const struct recording *recording)
{
	const GPtrArray *lines = recording->quality.deadlocks;

	for (guint i = 0; i < MIN(lines->len, DEADLOCK_LINES); i++)
		row(i ? "" : "deadlock", "%s", (char *)lines->pdata[i]);
	if (lines->len > DEADLOCK_LINES)
		row("", "and %s more", COUNT(lines->len - DEADLOCK_LINES));
}

static guint hash_contention(const void *key)
{
	const struct contention *lock = key;

	return hash_mix(lock->class->id, lock->pid);
}

static gboolean same_contention(const void *left, const void *right)
{
	const struct contention *a = left, *b = right;

	return a->class == b->class && a->pid == b->pid;
}

static void destroy_contention(void *data)
{
	struct contention *lock = data;

	g_hash_table_unref(lock->addresses);
	g_free(lock);
}

static void add_time(GHashTable *times, const void *key, u64 time)
{
	time += GPOINTER_TO_SIZE(g_hash_table_lookup(times, key));
	g_hash_table_insert(times, (void *)key, GSIZE_TO_POINTER(time));
}

/* Returns the key with the most time, or NULL. */
static const void *find_longest(GHashTable *times, u64 *ret)
{
	void *key, *time, *longest = NULL;
	GHashTableIter iter;

	*ret = 0;
	g_hash_table_iter_init(&iter, times);
	while (g_hash_table_iter_next(&iter, &key, &time)) {
		if (GPOINTER_TO_SIZE(time) > *ret) {
			*ret = GPOINTER_TO_SIZE(time);
			longest = key;
		}
	}
	return longest;
}

static void add_wait(GHashTable *index, GPtrArray *locks,
		     const struct sample *sample)
{
	struct contention key = { sample->trace->stack->frames[0]->function,
				  sample->trace->thread->pid };
	struct contention *lock = g_hash_table_lookup(index, &key);

	if (!lock) {
		lock = g_memdup2(&key, sizeof(key));
		lock->addresses = g_hash_table_new(NULL, NULL);
		g_hash_table_add(index, lock);
		g_ptr_array_add(locks, lock);
	}
	lock->time += sample->weight;
	lock->count++;
	if (sample->lock->address && !sample->lock->is_park)
		add_time(lock->addresses,
			 GSIZE_TO_POINTER(sample->lock->address),
			 sample->weight);
}

static int longer_first(const void *left, const void *right)
{
	return COMPARE((*(struct contention *const *)right)->time,
		       (*(struct contention *const *)left)->time);
}

/* Adds the thread that has made others wait longest for the monitor at @address. */
static void append_owner(GString *text, const struct profile *profile, u32 pid,
			 u64 address, u64 all)
{
	g_autoptr(GHashTable) owners = g_hash_table_new(NULL, NULL);
	const struct thread *owner;
	u64 time;

	profile_for_each_sample(profile, sample) {
		if (sample->lock && sample->lock->address == address &&
		    sample->owner && sample->owner->pid == pid)
			add_time(owners, sample->owner, sample->weight);
	}
	owner = find_longest(owners, &time);
	if (owner)
		g_string_append_printf(text,
				       ", %s of that behind \"%s\" (tid %u)",
				       SHARE(time, all), owner->name,
				       owner->tid);
}

static void print_lock(const struct profile *profile,
		       const struct contention *lock, const char *title)
{
	g_autoptr(GString) text = g_string_new(lock->class->label);
	u64 time, address = GPOINTER_TO_SIZE(
			  find_longest(lock->addresses, &time));

	if (address && time < lock->time)
		g_string_append_printf(text, ", %s of it",
				       SHARE(time, lock->time));
	if (address) {
		g_string_append_printf(text, " at 0x%llx", address);
		append_owner(text, profile, lock->pid, address, time);
	}
	row(title, "%s ms in %s wait%s for %s",
	    COUNT(lock->time / NSEC_PER_MSEC), COUNT(lock->count),
	    PLURAL(lock->count), text->str);
}

static bool has_event(const struct profile *profile, bool is_live)
{
	for (guint i = 0; i < profile->events->len; i++) {
		const struct event *event = profile->events->pdata[i];

		if (is_live ? event->is_live : event->is_contention)
			return true;
	}
	return false;
}

static void print_locks(const struct recording *recording)
{
	const struct runtime *runtime = recording->quality.lock_runtime;
	const struct profile *profile = recording->profile;
	u64 untold = recording->quality.untold_waits, stuck = 0;
	g_autoptr(GHashTable) index =
		g_hash_table_new(hash_contention, same_contention);
	g_autoptr(GPtrArray) locks =
		g_ptr_array_new_with_free_func(destroy_contention);

	profile_for_each_sample(profile, sample) {
		if (!sample->lock)
			continue;
		add_wait(index, locks, sample);
		stuck += sample->lock->goes_on && sample->weight >= STUCK_TIME;
	}
	g_ptr_array_sort(locks, longer_first);
	for (guint i = 0; i < MIN(locks->len, LOCKS_LISTED); i++)
		print_lock(profile, locks->pdata[i], i ? "" : "locks");
	if (!runtime)
		return;

	row(locks->len ? "" : "locks", "leaves out %s; -e wall has every wait",
	    runtime->samples.unseen_waits);
	if (recording->quality.has_thinned_parks)
		row("",
		    "threads slept so often that waits of under 10 ms for other locks than monitors were SAMPLED; their time is an estimate, and their count too low");
	if (untold)
		row("",
		    "LEAVES OUT %s wait%s with a time limit, whose end %s has not told",
		    COUNT(untold), PLURAL(untold), runtime->name);
	if (stuck)
		row("stuck",
		    "%s thread%s had waited for a lock for over a second, and STILL WAITED at the end",
		    COUNT(stuck), PLURAL(stuck));
	if (stuck && !recording->quality.deadlocks->len)
		row("", "%s", runtime->samples.unseen_deadlocks);
}

/* Each event that has waits has the same ones, so only the first counts. */
static void print_pinning(const struct profile *profile)
{
	g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
	const struct event *event = NULL;
	const struct function *place;
	u64 total = 0, time;

	for (guint i = 0; i < profile->traces.by_id->len; i++) {
		const struct trace *trace = profile->traces.by_id->pdata[i];

		if (trace->state != STATE_PINNED ||
		    (event && trace->event != event))
			continue;
		event = trace->event;
		total += trace->weight;
		add_time(places,
			 trace->stack->frames[trace->own.place]->function,
			 trace->weight);
	}
	place = find_longest(places, &time);
	if (place)
		row("pinned",
		    "virtual threads kept their carriers while they waited for %s ms, %s of it in %s",
		    COUNT(total / NSEC_PER_MSEC), SHARE(time, total),
		    place->label);
}

void summary_print_incident(const struct recording *recording)
{
	const struct profile *profile = recording->profile;
	g_autofree char *unexamined = warnings_describe_unexamined(recording);

	if (has_event(profile, false))
		print_locks(recording);
	print_pinning(profile);
	if (!has_event(profile, true))
		return;
	row("live",
	    "has what was allocated while recording, has survived a collection, and has not been collected; an old object can be dead long before that");
	if (unexamined)
		row("", "%s", unexamined);
}
