// SPDX-License-Identifier: GPL-2.0-only

#include "base/pages.h"
#include "base/search.h"
#include "base/sort.h"
#include "name/frames/glue.h"
#include "name/frames/stacks.h"
#include "name/naming.h"
#include "name/samples/events.h"
#include "name/samples/repeats.h"
#include "name/samples/threads.h"
#include "name/samples/waits.h"

/* Samples go through each step this many at a time, so that their waits for memory overlap. */
#define BATCH 32

struct naming {
	struct recording *recording;
	const GPtrArray *tags;
	struct history *threads;
	struct stack_naming stacks;
	struct repeats *repeats;
	/* A set; NULL until a sample needs an amendment */
	GHashTable *amendments;

	const struct jitprof_sample_record *batch[BATCH];
	u32 batched;
};

/* An amendment is found by the sample that it replaces. */
static guint hash_sample(const void *sample)
{
	return g_int64_hash(&((const struct jitprof_record *)sample)->time);
}

static gboolean same_sample(const void *left, const void *right)
{
	const struct jitprof_sample_record *a = left, *b = right;

	return a->record.time == b->record.time && a->tid == b->tid &&
	       a->tag == b->tag;
}

static GHashTable *find_amendments(const struct journal *journal)
{
	GHashTable *amendments = g_hash_table_new(hash_sample, same_sample);
	const struct jitprof_record *record;

	journal_for_each_other(journal, record) {
		if (record->type == JOURNAL_AMENDMENT)
			g_hash_table_add(amendments, (void *)record);
	}
	return amendments;
}

static const struct jitprof_sample_record *amended(
	struct naming *naming, const struct jitprof_sample_record *record)
{
	if (!(record->flags & JOURNAL_SAMPLE_AWAITS))
		return record;
	naming->amendments =
		naming->amendments ?:
				     find_amendments(&naming->recording->journal);
	return g_hash_table_lookup(naming->amendments, record) ?: record;
}

static void name_stack(struct naming *naming,
		       const struct jitprof_sample_record *record, u64 time,
		       u64 count)
{
	naming->stacks.space =
		codemap_space(&naming->recording->codemap, record->pid, time);
	naming->stacks.count = count;
	stack_name(&naming->stacks, record);
}

/* Counts the flaws of a cached sample again for each of its repeats. */
static void count_repeated_flaws(void *naming,
				 const struct cached_sample *cached)
{
	name_stack(naming, cached->sample, cached->sample->record.time,
		   cached->repeats);
}

/* The caller sets @trace's event and state. */
static const struct trace *name_trace(struct naming *naming,
				      const struct jitprof_sample_record *record,
				      u64 time, struct trace trace)
{
	struct recording *recording = naming->recording;
	struct profile *profile = recording->profile;
	struct stack *stack = naming->stacks.stack;

	name_stack(naming, record, time, 1);
	if (!(recording->naming & NAMING_SHOW_HIDDEN))
		glue_hide(profile, stack);
	if (trace.state != STATE_RUNNING) {
		memmove(stack->frames + 1, stack->frames,
			stack->depth++ * sizeof(struct frame *));
		stack->frames[0] =
			namer_name_state(recording->namer, trace.state);
	}

	trace.thread = threads_find(naming->threads, profile, record->pid,
				    record->tid, time);
	trace.stack = profile_stack(profile, stack);
	return profile_trace(profile, trace);
}

static u64 names_hold_until(const struct naming *naming,
			    const struct jitprof_sample_record *record)
{
	u64 time = record->record.time;
	u64 space = history_next_change(&naming->recording->codemap.spaces,
					record->pid, time);
	u64 thread = history_next_change(naming->threads, record->tid, time);

	return MIN(naming->stacks.until, MIN(space, thread));
}

static void add_to_profile(struct naming *naming, struct sample sample)
{
	struct recording *recording = naming->recording;

	if (recording->profile->addresses && sample.record)
		sample.space_id = codemap_space(&recording->codemap,
						sample.record->pid,
						sample.record->record.time)
					  ->id;
	profile_add_sample(recording->profile, sample);
}

static void add_sample(struct naming *naming,
		       const struct jitprof_sample_record *record, u64 hash)
{
	const struct cached_sample *cached =
		repeats_find(naming->repeats, hash, record);
	const struct tag *tag = naming->tags->pdata[record->tag];
	struct sample sample = { record->record.time, 1, record->period,
				 .record = record };

	sample.trace =
		cached ? cached->trace :
			 name_trace(naming, record, sample.time,
				    (struct trace){ .event = tag->event });
	sample.used = cached ? cached->used : naming->stacks.used;
	add_to_profile(naming, sample);
	if (!cached)
		repeats_add(naming->repeats, hash,
			    (struct cached_sample){
				    record, sample.trace,
				    names_hold_until(naming, record),
				    .used = sample.used });
}

static void add_batch(struct naming *naming)
{
	u32 count = naming->batched;
	u64 hashes[BATCH];

	for (u32 i = 0; i < count; i++) {
		hashes[i] = repeats_hash(naming->batch[i]);
		repeats_expect(naming->repeats, hashes[i]);
	}
	for (u32 i = 0; i < count; i++)
		repeats_expect_soon(naming->repeats, hashes[i]);
	for (u32 i = 0; i < count; i++)
		add_sample(naming, naming->batch[i], hashes[i]);
	naming->batched = 0;
}

static void take_sample(struct naming *naming,
			const struct jitprof_sample_record *sample)
{
	const struct tag *tag = sample->tag < naming->tags->len ?
					naming->tags->pdata[sample->tag] :
					NULL;

	if (tag && sample->flags & JITPROF_SAMPLE_THROTTLED)
		naming->recording->quality.throttles++;
	if (tag && tag->kind != JOURNAL_EVENT_LEAVE)
		naming->batch[naming->batched++] = amended(naming, sample);
	if (naming->batched == BATCH)
		add_batch(naming);
}

/* A wait that began before the recording has no stack, and gets a single unknown frame. */
static void add_waits(struct naming *naming, u32 tag, const struct event *event)
{
	struct profile *profile = naming->recording->profile;
	g_autoptr(GArray) waits =
		waits_find(&naming->recording->journal, tag,
			   profile->clock.skew ?
				   profile_skew_bound(&profile->clock) :
				   profile->clock.largest_clamp,
			   profile->end_time);

	for (guint i = 0; i < waits->len; i++) {
		const struct wait *wait = &g_array_index(waits, struct wait, i);
		struct jitprof_sample_record unknown = { .record.time =
								 wait->from,
							 .pid = wait->pid,
							 .tid = wait->tid };
		struct sample sample = { wait->from, 1,
					 wait->until - wait->from };

		sample.record = wait->sample ? amended(naming, wait->sample) :
					       NULL;
		sample.trace = name_trace(
			naming, sample.record ?: &unknown, wait->from,
			(struct trace){ .event = event, .state = wait->state });
		sample.used = naming->stacks.used;
		add_to_profile(naming, sample);
	}
}

static int compare_times(const void *a, const void *b)
{
	return COMPARE(((const struct sample *)a)->time,
		       ((const struct sample *)b)->time);
}

/*
 * Marks the events whose samples differ in weight, as they do when perf adapts the period to reach
 * a frequency. The clocks of jitprof's own recordings have a fixed period.
 */
static void find_uneven_events(struct profile *profile, bool also_clocks)
{
	u64 *weights = g_new0(u64, profile->events->len);

	profile_for_each_sample(profile, sample) {
		u32 id = sample->trace->event->id;
		struct event *event = profile->events->pdata[id];

		event->is_uneven |= (also_clocks || !event->has_clock) &&
				    weights[id] &&
				    weights[id] != sample->weight;
		weights[id] = sample->weight;
	}
	g_free(weights);
}

/* Makes the first event that has samples the profile's default event. */
static void choose_event(struct profile *profile)
{
	const GPtrArray *traces = profile->traces.by_id;

	for (guint i = 0; i < traces->len; i++) {
		const struct event *event =
			((struct trace *)traces->pdata[i])->event;

		if (!i || event->id < profile->event->id)
			profile->event = event;
	}
}

void samples_name(struct recording *recording, const GPtrArray *tags)
{
	const struct journal *journal = &recording->journal;
	struct naming naming = {
		recording,
		tags,
		&recording->threads,
		.stacks = { recording->namer, .quality = &recording->quality,
			    .max_frames = journal->start->max_frames,
			    .stack = g_malloc0(stack_size(STACK_DEPTH_MAX)) },
		.repeats = repeats_create(journal->nr_samples,
					  count_repeated_flaws, &naming),
	};
	const struct jitprof_record *record;

	pages_reserve(recording->profile->samples, journal->nr_samples);
	journal_for_each(journal, record) {
		if (record->type == JITPROF_RECORD_SAMPLE)
			take_sample(&naming, (const void *)record);
	}
	for (guint i = 0; i < recording->made_samples->len; i++)
		take_sample(&naming, recording->made_samples->pdata[i]);
	add_batch(&naming);
	repeats_destroy(naming.repeats);
	for (guint i = 0; i < tags->len; i++) {
		const struct tag *tag = tags->pdata[i];

		if (tag->kind == JOURNAL_EVENT_LEAVE)
			add_waits(&naming, i, tag->event);
	}
	g_free(naming.stacks.stack);
	g_clear_pointer(&naming.amendments, g_hash_table_unref);

	sort_array(recording->profile->samples, compare_times);
	find_uneven_events(recording->profile, recording->journal.start->flags &
						       JOURNAL_START_IMPORTED);
	choose_event(recording->profile);
	recording->quality.sampled_threads = recording->profile->threads->len;
}
