// SPDX-License-Identifier: GPL-2.0-only

#include "base/clock.h"
#include "base/error.h"
#include "profile/address-map.h"
#include "profile/copy.h"
#include "profile/own.h"
#include "profile/path.h"
#include "profile/runtime-event.h"
#include "profile/select.h"

#define LABEL_SEEN (1U << 0)
#define LABEL_INCLUDED (1U << 1)
#define LABEL_EXCLUDED (1U << 2)

static GPtrArray *create_patterns(void)
{
	return g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref);
}

void selection_init(struct selection *selection)
{
	*selection = (struct selection){
		.include = create_patterns(),
		.exclude = create_patterns(),
		.range = TIME_RANGE_ALL,
		.pids = g_array_new(FALSE, FALSE, sizeof(u32)),
		.threads = create_patterns(),
	};
}

void selection_exit(struct selection *selection)
{
	g_ptr_array_unref(selection->threads);
	g_array_unref(selection->pids);
	g_ptr_array_unref(selection->exclude);
	g_ptr_array_unref(selection->include);
}

static bool has_tasks(const struct selection *selection)
{
	return selection->pids->len || selection->threads->len;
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
	       !has_range(selection) && !has_tasks(selection) &&
	       !selection->folds;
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

static bool has_pid(const struct selection *selection, u32 pid)
{
	for (guint i = 0; i < selection->pids->len; i++) {
		if (g_array_index(selection->pids, u32, i) == pid)
			return true;
	}
	return !selection->pids->len;
}

bool selection_has_thread(const struct selection *selection,
			  const struct thread *thread)
{
	g_autofree char *tid = g_strdup_printf("%u", thread->tid);

	for (guint i = 0; i < selection->threads->len; i++) {
		if (!strcmp(g_regex_get_pattern(selection->threads->pdata[i]),
			    tid))
			return true;
	}
	return !selection->threads->len ||
	       any_matches(selection->threads, thread->name);
}

static bool passes_patterns(const struct selection *selection,
			    GHashTable *verdicts, const GPtrArray *labels)
{
	u32 verdict = 0;

	for (guint i = 0; i < labels->len; i++)
		verdict |= judge_label(selection, verdicts, labels->pdata[i]);
	return verdict & LABEL_INCLUDED && !(verdict & LABEL_EXCLUDED);
}

/* Returns whether to keep each trace, by its id. */
static GArray *judge_traces(const struct selection *selection,
			    const struct profile *profile)
{
	g_autoptr(GHashTable) verdicts = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) threads = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) labels = g_ptr_array_new();
	GArray *kept = g_array_new(FALSE, FALSE, sizeof(bool));

	for (guint i = 0; i < profile->threads->len; i++) {
		struct thread *thread = profile->threads->pdata[i];

		if (has_pid(selection, thread->pid) &&
		    selection_has_thread(selection, thread))
			g_hash_table_add(threads, thread);
	}
	for (guint i = 0; i < profile->traces.by_id->len; i++) {
		const struct trace *trace = profile->traces.by_id->pdata[i];
		bool keep = g_hash_table_contains(threads, trace->thread);

		if (keep && has_patterns(selection)) {
			path_of(profile, trace, selection->grouping, false,
				labels);
			if (selection->shows_stand_ins && own_stand_in(trace))
				g_ptr_array_add(labels,
						(void *)own_stand_in(trace));
			keep = passes_patterns(selection, verdicts, labels);
		}
		g_array_append_val(kept, keep);
	}
	return kept;
}

/*
 * Returns whether any part of @sample lies in the range, and trims a wait to the range. Adjacent
 * ranges therefore divide a wait's weight between them exactly. A wait that stands for several
 * samples keeps those that reach into the range.
 */
static bool clip(struct sample *sample, u64 from, u64 until)
{
	u64 end = MIN(sample->time + sample->weight, until);
	u64 start = sample->time;
	u64 each = sample->count > 1 ? sample->weight / sample->count : 0;

	if (!sample->weight || !trace_is_wait(sample->trace))
		return sample->time >= from && sample->time < until;
	sample->time = MAX(sample->time, from);
	sample->weight = end - sample->time;
	if (each && sample->time < end)
		sample->count = MIN(sample->count,
				    (end - 1 - start) / each + 1 -
					    (sample->time - start) / each);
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
		if (made.owner)
			made.owner = copy_thread(copy, made.owner);
		profile_add_sample(copy->to, made);
	}
}

/*
 * Loads from before the range are copied too, because they show which later loads are
 * recompilations. Runtimes compile in threads of their own, so a thread that is selected brings all
 * the loads of its process.
 */
static void copy_code_events(struct copy *copy,
			     const struct selection *selection,
			     const struct profile *profile, GHashTable *pids)
{
	for (guint i = 0; i < profile->code_events->len; i++) {
		struct code_event event = g_array_index(profile->code_events,
							struct code_event, i);

		if (event.time > copy->to->end_time ||
		    (has_tasks(selection) &&
		     !g_hash_table_contains(pids,
					    GUINT_TO_POINTER(event.pid))) ||
		    (has_patterns(selection) &&
		     !copy_has(copy, event.frame->function)))
			continue;
		event.frame = copy_frame(copy, event.frame);
		event.thread = copy_thread(copy, event.thread);
		g_array_append_val(copy->to->code_events, event);
	}
}

/* A process keeps its events if it has any of the selected samples. */
static void copy_runtime_events(struct copy *copy,
				const struct profile *profile, GHashTable *pids)
{
	profile_for_each_runtime_event(profile, original)
	{
		struct runtime_event event = *original;

		if (!runtime_event_belongs(&event, copy->to->start_time,
					   copy->to->end_time) ||
		    !g_hash_table_contains(pids,
					   GUINT_TO_POINTER(event.thread->pid)))
			continue;
		event.thread = copy_thread(copy, event.thread);
		if (event.place)
			event.place = copy_frame(copy, event.place);
		g_array_append_val(copy->to->runtime_events, event);
	}
}

static void copy_all(struct profile *to, const struct selection *selection,
		     const struct profile *profile)
{
	g_autoptr(GHashTable) pids = g_hash_table_new(NULL, NULL);
	struct copy copy;

	copy_init(&copy, to);
	copy.folds = selection->folds;
	copy_samples(&copy, selection, profile);
	for (guint i = 0; i < to->threads->len; i++) {
		const struct thread *thread = to->threads->pdata[i];

		g_hash_table_add(pids, GUINT_TO_POINTER(thread->pid));
	}
	copy_code_events(&copy, selection, profile, pids);
	copy_runtime_events(&copy, profile, pids);
	copy_exit(&copy);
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
	to->lacks_times = profile->lacks_times;
	to->has_only_labels = profile->has_only_labels;
	to->is_foreign = profile->is_foreign;
	to->whole_machine = profile->whole_machine;
	to->is_arm64 = profile->is_arm64;
	to->is_in_series = profile->is_in_series;
	to->clock = profile->clock;
	to->splits_tiers = profile->splits_tiers;

	copy_all(to, selection, profile);
	return to;
}
