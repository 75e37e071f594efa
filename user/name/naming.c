// SPDX-License-Identifier: GPL-2.0-only

#include "base/clock.h"
#include "base/pages.h"
#include "journal/record.h"
#include "journal/replay.h"
#include "name/frames/glue.h"
#include "name/frames/stacks.h"
#include "name/naming.h"
#include "name/runtime-samples.h"
#include "name/samples/events.h"
#include "name/samples/repeats.h"
#include "name/samples/threads.h"
#include "name/samples/waits.h"

struct naming {
	struct recording *recording;
	const GPtrArray *tags;
	struct history *threads;
	struct stack_naming stacks;
	struct repeats *repeats;
	/* A set; NULL until a sample needs an amendment */
	GHashTable *amendments;

	size_t replayed; /* samples of the journal */
	const struct event *waits_event;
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
	if (trace.state == STATE_SLEEPING && runtimes_is_pinned(stack))
		trace.state = STATE_PINNED;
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

/* Returns a copy that lasts as long as the recording. */
static const void *keep(struct naming *naming, const void *bytes, size_t size)
{
	return arena_copy(&naming->recording->kept_samples, bytes, size);
}

static void add_to_profile(struct naming *naming, struct sample sample,
			   const struct jitprof_sample_record *record,
			   struct used_addresses used)
{
	const struct jitprof_raw *raw = record ? sample_raw(record) : NULL;
	struct recording *recording = naming->recording;

	if (raw)
		sample.raw = keep(naming, raw, sizeof(*raw) + raw->size);
	if (recording->profile->addresses && record) {
		sample.space_id = codemap_space(&recording->codemap,
						record->pid,
						record->record.time)
					  ->id;
		sample.cpu = record->cpu;
		sample.used = used;
	}
	profile_add_sample(recording->profile, sample);
}

static struct cached_sample name_sample(
	struct naming *naming, const struct jitprof_sample_record *record,
	u64 hash)
{
	const struct tag *tag = naming->tags->pdata[record->tag];
	struct cached_sample named = {
		naming->recording->profile->addresses ?
			keep(naming, record, record->record.size) :
			repeats_copy(naming->repeats, record)
	};

	/* Of the samples of waits, only those of virtual threads come this way. */
	named.trace =
		name_trace(naming, record, record->record.time,
			   (struct trace){
				   .event = tag->event,
				   .state = tag->kind == JOURNAL_EVENT_LEAVE ?
						    STATE_UNMOUNTED :
						    STATE_RUNNING });
	named.until = names_hold_until(naming, record);
	named.used = naming->stacks.used;
	repeats_add(naming->repeats, hash, named);
	return named;
}

/* A repeat shares the record of the sample that it repeats. @sample has the details of a lock, if any. */
static void add_sample(struct naming *naming,
		       const struct jitprof_sample_record *record, u64 hash,
		       struct sample sample)
{
	const struct cached_sample *cached =
		repeats_find(naming->repeats, hash, record);
	struct cached_sample named = cached ? *cached :
					      name_sample(naming, record, hash);

	sample.time = record->record.time;
	sample.count = 1;
	sample.weight = record->period;
	sample.trace = named.trace;
	if (naming->recording->profile->addresses)
		sample.record = named.sample;
	add_to_profile(naming, sample, record, named.used);
}

/* The samples go through each step together, so that their waits for memory overlap. */
static void add_batch(struct naming *naming,
		      const struct jitprof_sample_record *const *samples,
		      u32 count)
{
	const struct jitprof_sample_record *batch[REPLAY_BATCH];
	const struct trace *likely[REPLAY_BATCH];
	u64 hashes[REPLAY_BATCH];
	u32 kept = 0;

	for (u32 i = 0; i < count; i++) {
		const struct jitprof_sample_record *sample = samples[i];
		const struct tag *tag =
			sample->tag < naming->tags->len ?
				naming->tags->pdata[sample->tag] :
				NULL;

		if (tag && sample->flags & JITPROF_SAMPLE_THROTTLED)
			naming->recording->quality.throttles++;
		if (!tag || !tag->event || tag->kind == JOURNAL_EVENT_LEAVE)
			continue;
		batch[kept] = amended(naming, sample);
		hashes[kept] = repeats_hash(batch[kept]);
		repeats_expect(naming->repeats, hashes[kept++]);
	}
	for (u32 i = 0; i < kept; i++)
		likely[i] = repeats_expect_soon(naming->repeats, hashes[i]);
	for (u32 i = 0; i < kept; i++) {
		if (likely[i])
			profile_expect_sample(naming->recording->profile,
					      likely[i]);
	}
	for (u32 i = 0; i < kept; i++)
		add_sample(naming, batch[i], hashes[i], (struct sample){ 0 });
}

static bool may_have_ended(struct naming *naming,
			   const struct jitprof_sample_record *record)
{
	const struct runtime *runtime =
		recognize(codemap_space(&naming->recording->codemap,
					record->pid, record->record.time))
			->runtime;
	const struct stack *stack = naming->stacks.stack;

	if (!runtime || !runtime->samples.may_end_untold)
		return false;
	name_stack(naming, record, record->record.time, 0);
	for (u32 i = 0; i < stack->depth; i++) {
		if (pattern_matches(runtime->samples.may_end_untold,
				    stack->frames[i]->function->label))
			return true;
	}
	return false;
}

static void add_made_sample(struct naming *naming,
			    const struct made_sample *made)
{
	const struct jitprof_sample_record *record = made->record;
	struct sample sample = { .lock = made->lock };
	u64 time = record->record.time;

	if (made->lacks_end && may_have_ended(naming, record)) {
		naming->recording->quality.untold_waits++;
		return;
	}
	if (made->owner_tid &&
	    threads_has(naming->threads, record->pid, made->owner_tid, time))
		sample.owner = threads_find(naming->threads,
					    naming->recording->profile,
					    record->pid, made->owner_tid, time);
	add_sample(naming, record, repeats_hash(record), sample);
}

static void take_replayed(void *context,
			  const struct jitprof_sample_record *const *samples,
			  u32 count)
{
	struct naming *naming = context;

	naming->replayed += count;
	add_batch(naming, samples, count);
}

/* A wait from before the recording has no stack if its thread could not be read, and gets one unknown frame. */
static void add_wait(void *context, const struct wait *wait)
{
	struct naming *naming = context;
	const struct jitprof_sample_record *record =
		wait->sample ? amended(naming, wait->sample) : NULL;
	struct jitprof_sample_record unknown = { .record.time = wait->from,
						 .pid = wait->pid,
						 .tid = wait->tid };
	struct sample sample = { wait->from, 1, wait->until - wait->from };

	sample.trace = name_trace(naming, record ?: &unknown, wait->from,
				  (struct trace){ .event = naming->waits_event,
						  .state = wait->state });
	if (record && naming->recording->profile->addresses)
		sample.record = keep(naming, record, record->record.size);
	add_to_profile(naming, sample, record, naming->stacks.used);
}

static void add_waits(struct naming *naming, u32 tag, const struct event *event)
{
	struct recording *recording = naming->recording;
	const struct profile_clock *clock = &recording->profile->clock;
	struct wait_search search = {
		tag,
		clock->skew ? profile_skew_bound(clock) : clock->largest_clamp,
		recording->profile->end_time,
		add_wait,
		naming,
	};

	naming->waits_event = event;
	if (!waits_find(&recording->journal, search))
		recording->journal.damaged = true;
}

/*
 * Marks the events whose samples differ in weight, as they do when perf adapts the period to reach
 * a frequency. The clocks of jitprof's own recordings have a fixed period.
 */
static void find_uneven_events(struct profile *profile, bool also_clocks)
{
	u64 *weights = g_new0(u64, profile->events->len);

	for (guint i = 0; i < profile->models->len; i++) {
		const struct sample *sample =
			&g_array_index(profile->models, struct sample, i);
		u32 id = sample->trace->event->id;
		struct event *event = profile->events->pdata[id];

		event->is_uneven |= (also_clocks || !event->has_clock) &&
				    weights[id] &&
				    weights[id] != sample->weight;
		weights[id] = sample->weight;
	}
	g_free(weights);
}

/* Makes the first event that has samples the profile's default event, even if the range has none. */
static void choose_event(struct recording *recording, const GPtrArray *tags)
{
	struct profile *profile = recording->profile;
	const GPtrArray *traces = profile->traces.by_id;
	u32 first = UINT32_MAX;

	for (guint i = 0; i < traces->len; i++)
		first = MIN(first,
			    ((struct trace *)traces->pdata[i])->event->id);
	for (guint i = 0; recording->is_partial && i < tags->len; i++) {
		const struct tag *tag = tags->pdata[i];

		if (tag->event && tag->kind != JOURNAL_EVENT_LEAVE &&
		    recording->journal.sampled_tags & sample_tag_bit(i))
			first = MIN(first, tag->event->id);
	}
	if (first != UINT32_MAX)
		profile->event = profile->events->pdata[first];
}

/* Whether the journal may have samples of an event that find_uneven_events() must see whole. */
static bool may_be_uneven(const struct journal *journal, const GPtrArray *tags)
{
	for (guint i = 0; i < tags->len; i++) {
		const struct tag *tag = tags->pdata[i];

		if (journal->sampled_tags & sample_tag_bit(i) && tag->event &&
		    tag->kind != JOURNAL_EVENT_LEAVE && !tag->event->has_clock)
			return true;
	}
	return journal->start->flags & JOURNAL_START_IMPORTED;
}

/* Waits and the samples that runtimes take last for a time, so @range does not apply to them. */
static void add_samples(struct naming *naming, struct time_range range)
{
	struct recording *recording = naming->recording;
	struct journal *journal = &recording->journal;
	u64 from, until;

	if (may_be_uneven(journal, naming->tags))
		range = TIME_RANGE_ALL;
	time_range_resolve(range, recording->profile, &from, &until);
	pages_reserve(recording->profile->samples, journal->nr_samples);
	if (!journal_replay_samples(journal, from, until, take_replayed,
				    naming))
		journal->damaged = true;
	recording->is_partial = naming->replayed < journal->nr_samples &&
				(from || until != TIME_NEVER);
	for (guint i = 0; i < recording->made_samples->len; i++)
		add_made_sample(naming, &g_array_index(recording->made_samples,
						       struct made_sample, i));
}

/* A lock's owner need not have any sample. */
static u64 count_sampled_threads(const struct profile *profile)
{
	g_autoptr(GHashTable) threads = g_hash_table_new(NULL, NULL);
	const GPtrArray *traces = profile->traces.by_id;

	for (guint i = 0; i < traces->len; i++)
		g_hash_table_add(
			threads,
			(void *)((struct trace *)traces->pdata[i])->thread);
	return g_hash_table_size(threads);
}

void samples_name(struct recording *recording, const GPtrArray *tags,
		  struct time_range range)
{
	const struct journal *journal = &recording->journal;
	struct naming naming = {
		recording,
		tags,
		&recording->threads,
		.stacks = { recording->namer, .quality = &recording->quality,
			    .max_frames = journal->start->max_frames,
			    .is_imported = journal->start->flags &
					   JOURNAL_START_IMPORTED,
			    .stack = g_malloc0(stack_size(STACK_DEPTH_MAX)) },
		.repeats = repeats_create(journal->nr_samples +
						  recording->made_samples->len,
					  count_repeated_flaws, &naming),
	};

	add_samples(&naming, range);
	repeats_destroy(naming.repeats);
	for (guint i = 0; i < tags->len; i++) {
		const struct tag *tag = tags->pdata[i];

		if (tag->kind == JOURNAL_EVENT_LEAVE)
			add_waits(&naming, i, tag->event);
	}
	g_free(naming.stacks.stack);
	g_clear_pointer(&naming.amendments, g_hash_table_unref);

	profile_sort_samples(recording->profile);
	find_uneven_events(recording->profile,
			   journal->start->flags & JOURNAL_START_IMPORTED);
	choose_event(recording, tags);
	recording->quality.sampled_threads =
		count_sampled_threads(recording->profile);
}
