// SPDX-License-Identifier: GPL-2.0-only

#include "base/clock.h"
#include "base/error.h"
#include "profile/address-map.h"
#include "profile/copy.h"
#include "profile/path.h"
#include "profile/select.h"

#define LABEL_SEEN (1U << 0)
#define LABEL_INCLUDED (1U << 1)
#define LABEL_EXCLUDED (1U << 2)

void selection_init(struct selection *selection)
{
	*selection = (struct selection){
		.include = g_ptr_array_new_with_free_func(
			(GDestroyNotify)g_regex_unref),
		.exclude = g_ptr_array_new_with_free_func(
			(GDestroyNotify)g_regex_unref),
		.range = TIME_RANGE_ALL,
	};
}

void selection_exit(struct selection *selection)
{
	g_ptr_array_unref(selection->exclude);
	g_ptr_array_unref(selection->include);
}

static bool has_patterns(const struct selection *selection)
{
	return selection->include->len || selection->exclude->len;
}

static bool has_range(const struct selection *selection)
{
	return selection->range.from || selection->range.until != INT64_MAX;
}

static u64 offset_in(u64 length, s64 time)
{
	return time < 0 ? length - MIN(length, (u64)-time) :
			  MIN(length, (u64)time);
}

void time_range_resolve(struct time_range range, const struct profile *profile,
			u64 *from, u64 *until)
{
	u64 length = profile->end_time - profile->start_time;
	u64 first = offset_in(length, range.from);
	u64 last = offset_in(length, range.until);

	*from = first ? profile->start_time + first : 0;
	*until = last < length ? profile->start_time + last : TIME_NEVER;
}

bool selection_is_all(const struct selection *selection)
{
	return !selection->event && !has_patterns(selection) &&
	       !has_range(selection);
}

static bool any_matches(const GPtrArray *patterns, const char *label)
{
	for (guint i = 0; i < patterns->len; i++) {
		if (g_regex_match(patterns->pdata[i], label, 0, NULL))
			return true;
	}
	return false;
}

static u32 judge_label(const struct selection *selection, GHashTable *verdicts,
		       char *label)
{
	u32 verdict = GPOINTER_TO_UINT(g_hash_table_lookup(verdicts, label));

	if (verdict)
		return verdict;
	verdict = LABEL_SEEN;
	if (!selection->include->len || any_matches(selection->include, label))
		verdict |= LABEL_INCLUDED;
	if (any_matches(selection->exclude, label))
		verdict |= LABEL_EXCLUDED;
	g_hash_table_insert(verdicts, label, GUINT_TO_POINTER(verdict));
	return verdict;
}

/* Returns whether to keep each trace, by its id. */
static GArray *judge_traces(const struct selection *selection,
			    const struct profile *profile)
{
	g_autoptr(GHashTable) verdicts = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) labels = g_ptr_array_new();
	GArray *kept = g_array_new(FALSE, FALSE, sizeof(bool));

	for (guint i = 0; i < profile->traces.by_id->len; i++) {
		u32 verdict = 0;
		bool keep;

		path_of(profile, profile->traces.by_id->pdata[i],
			selection->per_thread, false, labels);
		for (guint j = 0; j < labels->len; j++)
			verdict |= judge_label(selection, verdicts,
					       labels->pdata[j]);
		keep = verdict & LABEL_INCLUDED && !(verdict & LABEL_EXCLUDED);
		g_array_append_val(kept, keep);
	}
	return kept;
}

/* Whether the thread waited: for a CPU, for something that it slept on, or for a lock. */
static bool trace_is_wait(const struct trace *trace)
{
	return trace->state != STATE_RUNNING || trace->event->is_contention;
}

/*
 * Returns whether any part of @sample lies in the range, and trims a wait to the range. Adjacent
 * ranges therefore divide a wait's weight between them exactly.
 */
static bool clip(struct sample *sample, u64 from, u64 until)
{
	u64 end = MIN(sample->time + sample->weight, until);

	if (!sample->weight || !trace_is_wait(sample->trace))
		return sample->time >= from && sample->time < until;
	sample->time = MAX(sample->time, from);
	sample->weight = end - sample->time;
	return sample->time < end;
}

static void copy_samples(struct copy *copy, const struct selection *selection,
			 const struct profile *profile)
{
	g_autoptr(GArray) kept = judge_traces(selection, profile);
	const struct profile *to = copy->to;
	u64 from, until;

	time_range_resolve(selection->range, profile, &from, &until);
	profile_for_each_sample(profile, sample) {
		struct sample made = *sample;

		if (!g_array_index(kept, bool, sample->trace->id) ||
		    !clip(&made, from, until) ||
		    (selection->event && sample->trace->event != to->event))
			continue;
		made.trace = copy_trace(copy, sample->trace);
		profile_add_sample(copy->to, made);
	}
}

/*
 * Loads from before the range are copied too, because they show which later loads are
 * recompilations.
 */
static void copy_code_events(struct copy *copy,
			     const struct selection *selection,
			     const struct profile *profile)
{
	for (guint i = 0; i < profile->code_events->len; i++) {
		struct code_event event = g_array_index(profile->code_events,
							struct code_event, i);

		if (event.time > copy->to->end_time ||
		    (has_patterns(selection) &&
		     !copy_has(copy, event.frame->function)))
			continue;
		event.frame = copy_frame(copy, event.frame);
		event.thread = copy_thread(copy, event.thread);
		g_array_append_val(copy->to->code_events, event);
	}
}

struct profile *selection_apply(const struct selection *selection,
				const struct profile *profile)
{
	u64 length = profile->end_time - profile->start_time;
	u64 from = offset_in(length, selection->range.from);
	u64 until = offset_in(length, selection->range.until);
	const struct event *event =
		selection->event ?
			events_find(profile->events, selection->event) :
			profile->event;
	struct profile *to;
	struct copy copy;

	if (!event)
		return NULL;
	if (has_range(selection) && !profile->period) {
		failure_set(
			"collapsed stacks have no times; leave out --from and --to, or name a recording");
		return NULL;
	}
	if (has_range(selection) && from >= until) {
		failure_set(
			"--from and --to leave nothing of a recording that lasts %.3f s; give seconds from its start",
			(double)length / NSEC_PER_SEC);
		return NULL;
	}

	to = profile_create(g_ptr_array_ref(profile->events));
	to->event = event;
	to->trace_page = profile->trace_page;
	if (profile->addresses)
		to->addresses = address_map_ref(profile->addresses);
	to->samples_lost = profile->samples_lost;
	to->start_time = profile->start_time + from;
	to->end_time = profile->start_time + until;
	to->wall_time = profile->wall_time + from;
	to->skipped = from;
	to->period = profile->period;
	to->whole_machine = profile->whole_machine;
	to->is_arm64 = profile->is_arm64;
	to->is_in_series = profile->is_in_series;
	to->clock = profile->clock;

	copy_init(&copy, to);
	copy_samples(&copy, selection, profile);
	copy_code_events(&copy, selection, profile);
	copy_exit(&copy);
	return to;
}
