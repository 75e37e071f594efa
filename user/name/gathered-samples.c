// SPDX-License-Identifier: GPL-2.0-only

#include "base/clock.h"
#include "base/search.h"
#include "journal/record.h"
#include "name/gathered-samples.h"

/* An agent sees a thread parked for at least twice as long before it tells of the wait. */
#define INTO_SEEN_PARK (AGENT_TICK_NS / 2)

static void destroy_sampler(void *data)
{
	struct sampler *sampler = data;

	g_hash_table_unref(sampler->methods);
	g_hash_table_unref(sampler->tids);
	g_array_unref(sampler->windows);
	g_free(sampler);
}

void gathered_samples_init(struct gathered_samples *samples)
{
	*samples = (struct gathered_samples){
		g_array_new(FALSE, FALSE, sizeof(struct gathered_sample)),
		g_hash_table_new_full(NULL, NULL, NULL, destroy_sampler),
		g_ptr_array_new_with_free_func(g_free),
	};
}

void gathered_samples_exit(struct gathered_samples *samples)
{
	g_array_unref(samples->all);
	g_hash_table_unref(samples->samplers);
	g_ptr_array_unref(samples->converted);
}

struct sampler *gathered_sampler(struct gathered_samples *samples,
				 struct space *space)
{
	struct sampler *sampler = g_hash_table_lookup(samples->samplers, space);

	if (sampler)
		return sampler;
	sampler = g_new(struct sampler, 1);
	*sampler = (struct sampler){
		space, g_hash_table_new_full(NULL, NULL, NULL, g_free),
		g_hash_table_new(NULL, NULL),
		g_array_new(FALSE, FALSE, sizeof(struct gathered_sample)),
		.why_not = ""
	};
	g_hash_table_insert(samples->samplers, space, sampler);
	return sampler;
}

void sampler_add_method(struct sampler *sampler,
			const struct agent_method *method)
{
	struct sampled_method known = { method };

	if (method->record.size >= sizeof(*method) &&
	    !g_hash_table_contains(sampler->methods, hash_key(method->id)))
		g_hash_table_insert(sampler->methods, hash_key(method->id),
				    g_memdup2(&known, sizeof(known)));
}

/* Returns NULL for a record that is no event of an older agent, or is malformed. */
static struct runtime_sample_record *convert(
	const struct jitprof_record *record, u64 interval)
{
	const struct agent_event *event = (const void *)record;
	struct runtime_sample_record head = { .record = *record };

	if (record->type < AGENT_ALLOCATED || record->type > AGENT_ENTERED ||
	    record->size < sizeof(*event) || event->depth > SAMPLE_FRAMES_MAX ||
	    !record_holds_text(record,
			       sizeof(*event) +
				       event->depth * sizeof(*event->frames)))
		return NULL;

	head.tid = event->tid;
	head.depth = event->depth;
	head.flags = (event->is_cut ? SAMPLE_CUT : 0) |
		     (record->type == AGENT_ENTERED ? SAMPLE_ENDS : 0);
	if (record->type == AGENT_ALLOCATED) {
		head.kind = SAMPLE_ALLOCATION;
		head.amount = event->value;
		head.interval = MAX(interval, 1);
	} else {
		head.kind = SAMPLE_MONITOR;
		head.key = event->value;
		head.amount = TIME_NEVER;
	}
	return runtime_sample_create(&head, event->frames,
				     (const char *)&event->frames[event->depth]);
}

static void add(struct gathered_samples *samples, struct gathered_sample sample)
{
	const struct runtime_sample_record *record = sample.record;

	sample.until = TIME_NEVER;
	if (runtime_sample_is_wait(record) &&
	    record->amount < TIME_NEVER - sample.time)
		sample.until = sample.time + record->amount;
	sample.has_end = sample.until != TIME_NEVER;
	if (record->kind && record->kind < NR_SAMPLE_KINDS)
		g_array_append_val(samples->all, sample);
}

void gathered_samples_add_logged(struct gathered_samples *samples,
				 struct sampler *sampler,
				 const struct jitprof_record *record,
				 u64 interval)
{
	struct runtime_sample_record *converted = convert(record, interval);
	u64 time = record->time - sampler->space->clock_offset;

	if (converted)
		g_ptr_array_add(samples->converted, converted);
	else if (record->type != AGENT_SAMPLE ||
		 !runtime_sample_is_sound(record))
		return;
	add(samples,
	    (struct gathered_sample){ converted ?: (const void *)record,
				      sampler, time, .is_logged = true });
}

static void add_from_journal(struct gathered_samples *samples,
			     struct codemap *map, const struct journal *journal)
{
	const struct jitprof_record *record;

	journal_for_each_other(journal, record) {
		const struct runtime_sample_record *sample =
			(const void *)record;
		const struct journal_method *method = (const void *)record;
		struct sampler *sampler;

		if (record->type != JOURNAL_RUNTIME_SAMPLE &&
		    (record->type != JOURNAL_METHOD || method->addr))
			continue;
		/* Both records begin with the pid. */
		sampler = gathered_sampler(samples,
					   codemap_space(map, sample->pid,
							 record->time));
		if (record->type == JOURNAL_METHOD)
			sampler_add_method(sampler,
					   (const void *)method->method);
		else
			add(samples, (struct gathered_sample){ sample, sampler,
							       record->time });
	}
}

/* Two records from the journal that compare equal are the same sample. */
static int compare_samples(const void *left, const void *right)
{
	const struct gathered_sample *a = left, *b = right;
	const struct runtime_sample_record *x = a->record, *y = b->record;

	return COMPARE(a->time, b->time) ?:
		       COMPARE(x->flags & SAMPLE_ENDS, y->flags & SAMPLE_ENDS) ?:
		       COMPARE(a->sampler->space->id, b->sampler->space->id) ?:
		       COMPARE(x->kind, y->kind)			     ?:
		       COMPARE(x->tid, y->tid)				     ?:
		       COMPARE(x->key, y->key);
}

/* A wait or a watched object is known by its key. */
static guint hash_key_of(const void *key)
{
	const struct gathered_sample *sample = key;

	return hash_mix(sample->record->kind, sample->record->key);
}

static gboolean same_key(const void *left, const void *right)
{
	const struct gathered_sample *a = left, *b = right;

	return a->sampler == b->sampler && a->record->kind == b->record->kind &&
	       a->record->key == b->record->key;
}

/* A sample that ends before it begins is dropped in the end. */
static void cancel(struct gathered_sample *sample)
{
	sample->until = 0;
}

/* A thread waits for one thing at a time, so a new wait also ends one whose own end is missing. */
static void join(GHashTable *open, struct gathered_sample *sample)
{
	struct gathered_sample *begun = g_hash_table_lookup(open, sample);
	u16 flags = sample->record->flags;

	if (begun) {
		begun->until = flags & SAMPLE_VOID ? 0 : sample->time;
		begun->has_end = flags & SAMPLE_ENDS;
		g_hash_table_remove(open, sample);
	}
	if (flags & SAMPLE_ENDS)
		cancel(sample);
	else if (sample->until == TIME_NEVER)
		g_hash_table_add(open, sample);
}

static bool covers(const struct gathered_sample *timed,
		   const struct gathered_sample *seen)
{
	u64 time = seen->time + INTO_SEEN_PARK;

	return seen->record->amount == TIME_NEVER &&
	       timed->record->amount != TIME_NEVER && timed->time <= time &&
	       time < timed->until;
}

/* The agent has seen a long park while it lasted, and the runtime has timed it exactly once it had ended. */
static void prefer_timed_park(GHashTable *latest, struct gathered_sample *park)
{
	struct gathered_sample *last = g_hash_table_lookup(latest, park);

	if (last && covers(last, park)) {
		cancel(park);
		return;
	}
	if (last && covers(park, last))
		cancel(last);
	g_hash_table_add(latest, park);
}

static void drop_repeats(GArray *all)
{
	struct gathered_sample *samples = (void *)all->data;
	guint kept = 0;

	for (guint i = 0; i < all->len; i++) {
		if (!kept || samples[i].is_logged ||
		    compare_samples(&samples[kept - 1], &samples[i]))
			samples[kept++] = samples[i];
	}
	g_array_set_size(all, kept);
}

static void join_all(GArray *all)
{
	g_autoptr(GHashTable) open = g_hash_table_new(hash_key_of, same_key);
	g_autoptr(GHashTable) parks = g_hash_table_new(hash_key_of, same_key);
	struct gathered_sample *samples = (void *)all->data;
	guint kept = 0;

	for (guint i = 0; i < all->len; i++) {
		if (samples[i].record->key ||
		    samples[i].record->kind == SAMPLE_MONITOR)
			join(open, &samples[i]);
	}
	for (guint i = 0; i < all->len; i++) {
		if (samples[i].record->kind == SAMPLE_PARK && samples[i].until)
			prefer_timed_park(parks, &samples[i]);
	}
	for (guint i = 0; i < all->len; i++) {
		if (samples[i].until &&
		    !(samples[i].record->flags & SAMPLE_ENDS))
			samples[kept++] = samples[i];
	}
	g_array_set_size(all, kept);
}

static void describe_sampler(const struct gathered_sample *sample, u64 end)
{
	const struct runtime_sample_record *record = sample->record;
	struct sampler *sampler = sample->sampler;

	if (record->kind == SAMPLE_SOURCE) {
		sampler->gives = record->amount;
		sampler->why_not = runtime_sample_text(record);
	} else if (record->kind == SAMPLE_WINDOW && record->amount) {
		g_array_append_val(sampler->windows, *sample);
	} else if (record->kind == SAMPLE_EXAMINED && sample->time <= end &&
		   record->amount <= sample->time) {
		sampler->examined =
			MAX(sampler->examined, sample->time - record->amount);
	}
}

double gathered_stands_for(const struct gathered_sample *park)
{
	const GArray *windows = park->sampler->windows;
	const struct gathered_sample *all = (const void *)windows->data;
	const struct runtime_sample_record *window;
	size_t ended;

	if (park->record->kind != SAMPLE_PARK ||
	    park->record->amount >= SAMPLE_SHORT_PARK)
		return 1;
	/* These windows had ended before the park did. */
	ended = COUNT_UP_TO(windows->len, i,
			    all[i].time + all[i].record->amount + 1,
			    park->until);
	if (ended == windows->len)
		return 1;
	window = all[ended].record;
	if (park->until < all[ended].time)
		return all[ended].time - park->until > window->interval;
	return 1 + (double)window->interval / (double)window->amount;
}

void gathered_samples_complete(struct gathered_samples *samples,
			       struct codemap *map,
			       const struct journal *journal, u64 end)
{
	GArray *all = samples->all;

	add_from_journal(samples, map, journal);
	g_array_sort(all, compare_samples);
	drop_repeats(all);
	join_all(all);
	for (guint i = 0; i < all->len; i++)
		describe_sampler(&g_array_index(all, struct gathered_sample, i),
				 end);
}
