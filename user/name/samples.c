// SPDX-License-Identifier: GPL-2.0-only

#include "name/samples.h"
#include "name/glue.h"
#include "base/search.h"
#include "name/events.h"
#include "name/stacks.h"
#include "name/threads.h"
#include "name/waits.h"

struct naming {
	struct recording *recording;
	struct history *threads;
	struct stack *stack;
	GHashTable *amendments; /* a set; NULL until one is sought */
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

	journal_for_each(journal, record) {
		if (record->type == JOURNAL_AMENDMENT)
			g_hash_table_add(amendments, (void *)record);
	}
	return amendments;
}

static void add_sample(struct naming *naming,
		       const struct jitprof_sample_record *record,
		       struct trace trace, struct sample sample)
{
	struct recording *recording = naming->recording;
	struct profile *profile = recording->profile;
	struct stack *stack = naming->stack;

	if (record->flags & JOURNAL_SAMPLE_AWAITS) {
		naming->amendments =
			naming->amendments ?:
					     find_amendments(&recording->journal);
		record = g_hash_table_lookup(naming->amendments, record) ?:
									   record;
		sample.record = record;
	}
	sample.addresses = stack_name(stack, recording->namer,
				      codemap_space(&recording->codemap,
						    record->pid, sample.time),
				      record,
				      recording->journal.start->max_frames,
				      &recording->quality);
	if (!(recording->naming & NAMING_KEEP_GLUE))
		glue_hide(profile, stack);
	if (trace.state != STATE_RUNNING) {
		memmove(stack->frames + 1, stack->frames,
			stack->depth++ * sizeof(struct frame *));
		stack->frames[0] =
			namer_name_state(recording->namer, trace.state);
	}

	trace.thread = threads_find(naming->threads, profile, record->pid,
				    record->tid, sample.time);
	trace.stack = profile_stack(profile, stack);
	sample.count = 1;
	sample.trace = profile_trace(profile, trace);
	profile_add_sample(profile, sample);
}

static void take_sample(struct naming *naming, const GPtrArray *tags,
			const struct jitprof_sample_record *sample)
{
	const struct tag *tag =
		sample->tag < tags->len ? tags->pdata[sample->tag] : NULL;

	if (tag && sample->flags & JITPROF_SAMPLE_THROTTLED)
		naming->recording->quality.throttles++;
	if (tag && tag->kind != JOURNAL_EVENT_LEAVE)
		add_sample(naming, sample,
			   (struct trace){ .event = tag->event },
			   (struct sample){ sample->record.time,
					    .weight = sample->period,
					    .record = sample });
}

/* A wait that began before the recording has no frames, and so one that is unknown. */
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

		add_sample(naming, wait->sample ?: &unknown,
			   (struct trace){ .event = event,
					   .state = wait->state },
			   (struct sample){ wait->from,
					    .weight = wait->until - wait->from,
					    .record = wait->sample });
	}
}

static int compare_times(const void *a, const void *b)
{
	return COMPARE(((const struct sample *)a)->time,
		       ((const struct sample *)b)->time);
}

static void sort_samples(struct profile *profile)
{
	u64 last = 0;

	profile_for_each_sample(profile, sample) {
		if (sample->time < last) {
			g_array_sort(profile->samples, compare_times);
			return;
		}
		last = sample->time;
	}
}

/* As where perf adapts a period to keep to a frequency. Our own clocks have one period. */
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

/* The first that has samples. */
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

void samples_name(struct recording *recording, const GPtrArray *tags,
		  struct history *threads)
{
	struct naming naming = { recording, threads,
				 g_malloc0(stack_size(STACK_DEPTH_MAX)) };
	const struct jitprof_record *record;

	journal_for_each(&recording->journal, record) {
		if (record->type == JITPROF_RECORD_SAMPLE)
			take_sample(&naming, tags, (const void *)record);
	}
	for (guint i = 0; i < recording->made_samples->len; i++)
		take_sample(&naming, tags, recording->made_samples->pdata[i]);
	for (guint i = 0; i < tags->len; i++) {
		const struct tag *tag = tags->pdata[i];

		if (tag->kind == JOURNAL_EVENT_LEAVE)
			add_waits(&naming, i, tag->event);
	}
	g_free(naming.stack);
	g_clear_pointer(&naming.amendments, g_hash_table_unref);

	sort_samples(recording->profile);
	find_uneven_events(recording->profile, recording->journal.start->flags &
						       JOURNAL_START_IMPORTED);
	choose_event(recording->profile);
	recording->quality.sampled_threads = recording->profile->threads->len;
}
