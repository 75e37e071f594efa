// SPDX-License-Identifier: GPL-2.0-only

#include "name/kinds.h"
#include "base/clock.h"
#include "profile/runtime-event.h"

/* Returns how many of the innermost frames are not the program's. */
static u32 depth_below_program(const struct stack *stack)
{
	u32 depth = 0;

	while (depth < stack->depth &&
	       stack->frames[depth]->function->layer < LAYER_LANGUAGE)
		depth++;
	return depth;
}

static enum code_kind kind_of_tier(const struct frame *frame)
{
	if (frame->type == FRAME_BASELINE)
		return KIND_QUICK;
	return frame->type == FRAME_COMPILED ? KIND_OPTIMIZED : KIND_UNKNOWN;
}

/* The compiler and the collector also get the time in the libraries that they call. */
static enum code_kind kind_in_runtime(struct activities *activities,
				      const struct trace *trace,
				      const struct frame *leaf)
{
	const struct runtime_frames *patterns =
		&activities_of_thread(activities, trace->thread)
			 ->runtime->frames;
	u8 traits = activities_of_trace(activities, trace,
					depth_below_program(trace->stack));
	const struct function *function = leaf->function;

	if (traits & TRAIT_COMPILER)
		return KIND_COMPILER;
	if (traits & TRAIT_COLLECTOR)
		return KIND_COLLECTOR;
	if (leaf->type == FRAME_INTERPRETED ||
	    (function->layer == LAYER_NONE &&
	     pattern_matches(patterns->interpreter, function->name)))
		return KIND_INTERPRETER;
	if (function->layer == LAYER_NONE)
		return KIND_UNKNOWN;
	if (function->layer >= LAYER_LANGUAGE)
		return kind_of_tier(leaf);
	if (leaf->type != FRAME_NATIVE && leaf->type != FRAME_CPP)
		return pattern_matches(patterns->quick, function->name) ?
			       KIND_QUICK :
			       KIND_RUNTIME;
	return activities_of_function(activities, function) &
			       TRAIT_RUNTIMES_OWN ?
		       KIND_RUNTIME :
		       KIND_NATIVE;
}

static enum code_kind kind_of(struct activities *activities,
			      const struct trace *trace)
{
	const struct frame *leaf =
		trace->stack->frames[stack_skip_inlined(trace->stack, 0)];

	if (leaf->function->layer == LAYER_KERNEL)
		return KIND_KERNEL;
	if (trace->thread->runtime)
		return kind_in_runtime(activities, trace, leaf);
	return leaf->function->layer == LAYER_NATIVE ? KIND_NATIVE :
						       KIND_UNKNOWN;
}

static void mark_functions(struct profile *profile,
			   const struct runtime_frames *patterns)
{
	bool *is_seen = g_new0(bool, profile->functions.by_id->len + 1);

	for (guint i = 0; i < profile->stacks.by_id->len; i++) {
		const struct stack *stack = profile->stacks.by_id->pdata[i];
		/* Only the leaf's own code and its caller can be in a finding. */
		u32 first =
			stack_skip_inlined(stack, depth_below_program(stack));

		for (u32 j = 0; j < MIN(first + 2, stack->depth); j++) {
			struct function *function =
				(struct function *)stack->frames[j]->function;

			if (is_seen[function->id])
				continue;
			is_seen[function->id] = true;
			if (function->layer >= LAYER_LANGUAGE)
				function->is_library |=
					pattern_matches(patterns->library,
							function->module);
			else
				function->dispatches |=
					pattern_matches(patterns->dispatch,
							function->name);
		}
	}
	g_free(is_seen);
}

/* How many more samples were inside a collection's pause than outside, by trace and by leaf function. */
struct votes {
	s64 *traces;
	s64 *leaves;
};

/* What a process's events have said up to some time */
struct pausing {
	u64 watched_until;
	u64 paused_until;
};

static void follow_event(GHashTable *processes,
			 const struct runtime_event *event)
{
	struct pausing *pausing =
		g_hash_table_lookup(processes,
				    GUINT_TO_POINTER(event->thread->pid));

	if (pausing && event->kind == RUNTIME_COLLECTION_PAUSE)
		pausing->paused_until = event->time + event->duration;
	if (pausing && event->kind == RUNTIME_WATCH &&
	    event->numbers.topics & TOPIC_COLLECTIONS)
		pausing->watched_until = event->time + event->duration;
}

static void count_votes(const struct profile *profile, GHashTable *processes,
			struct votes votes)
{
	const GArray *events = profile->runtime_events;
	guint next = 0;

	profile_for_each_sample(profile, sample) {
		const struct trace *trace = sample->trace;
		const struct pausing *pausing;
		int vote;

		for (; next < events->len &&
		       g_array_index(events, struct runtime_event, next).time <=
			       sample->time;
		     next++)
			follow_event(processes,
				     &g_array_index(events,
						    struct runtime_event,
						    next));
		pausing = g_hash_table_lookup(processes,
					      GUINT_TO_POINTER(
						      trace->thread->pid));
		if (!pausing || sample->time >= pausing->watched_until)
			continue;
		vote = sample->time < pausing->paused_until ? 1 : -1;
		votes.traces[trace->id] += vote;
		votes.leaves[trace->stack->frames[0]->function->id] += vote;
	}
}

/*
 * Where the collector runs on the program's threads and has no symbols, a stack is the collector's if most of
 * its samples fell in the collector's pauses. A stack from before the pauses were watched goes by its leaf.
 */
static void find_collector_by_pauses(struct profile *profile,
				     GHashTable *processes)
{
	const GPtrArray *traces = profile->traces.by_id;
	struct votes votes = { g_new0(s64, traces->len + 1),
			       g_new0(s64, profile->functions.by_id->len + 1) };

	count_votes(profile, processes, votes);
	for (guint i = 0; i < traces->len; i++) {
		struct trace *trace = traces->pdata[i];
		u32 leaf = trace->stack->frames[0]->function->id;

		if ((trace->kind == KIND_RUNTIME ||
		     trace->kind == KIND_NATIVE) &&
		    trace->thread->collector_is_unnamed &&
		    (votes.traces[i] ?: votes.leaves[leaf]) > 0)
			trace->kind = KIND_COLLECTOR;
	}
	g_free(votes.traces);
	g_free(votes.leaves);
}

void kinds_find(struct activities *activities)
{
	g_autoptr(GHashTable) unnamed =
		g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_autoptr(GHashTable) runtimes = g_hash_table_new(NULL, NULL);
	struct profile *profile = activities->profile;

	for (guint i = 0; i < profile->threads->len; i++) {
		struct thread *thread = profile->threads->pdata[i];
		const struct runtime *runtime =
			activities_of_thread(activities, thread)->runtime;

		if (!runtime || !runtime->frames.own)
			continue;
		thread->runtime = runtime->name;
		thread->collector_is_unnamed =
			runtime->frames.collector_is_unnamed;
		if (thread->collector_is_unnamed)
			g_hash_table_insert(unnamed,
					    GUINT_TO_POINTER(thread->pid),
					    g_new0(struct pausing, 1));
		if (g_hash_table_add(runtimes, (void *)runtime))
			mark_functions(profile, &runtime->frames);
	}
	for (guint i = 0; i < profile->traces.by_id->len; i++) {
		struct trace *trace = profile->traces.by_id->pdata[i];

		trace->kind = kind_of(activities, trace);
	}
	if (g_hash_table_size(unnamed))
		find_collector_by_pauses(profile, unnamed);
}
