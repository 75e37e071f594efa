// SPDX-License-Identifier: GPL-2.0-only

#include "name/places.h"
#include "profile/own.h"

/* Returns the name for a trace in one of the runtime's helper threads, or NULL. */
static const char *name_helper(struct activities *activities,
			       const struct trace *trace)
{
	u8 traits = activities_of_trace(activities, trace, trace->stack->depth);

	if (traits & TRAIT_COMPILER)
		return "[compiler]";
	if (traits & TRAIT_COLLECTOR)
		return "[collector]";
	return traits & TRAIT_HOUSEKEEPING ? "[runtime]" : NULL;
}

/* A sleeping thread's place is the innermost function that does more than wait, if it has one. */
static u32 find_place(struct activities *activities, const struct trace *trace)
{
	const struct stack *stack = trace->stack;
	bool sleeps = trace_is_wait(trace) && trace->state != STATE_PREEMPTED;
	u32 innermost = stack->depth;

	for (u32 i = 0; i < stack->depth; i++) {
		const struct frame *frame = stack->frames[i];

		if (frame->type == FRAME_STATE || !own_keeps(trace, frame))
			continue;
		if (!sleeps ||
		    !(activities_of_function(activities, frame->function) &
		      TRAIT_WAITING))
			return i;
		innermost = MIN(innermost, i);
	}
	return innermost;
}

static void place_trace(struct activities *activities, struct trace *trace)
{
	const struct stack *stack = trace->stack;
	const struct thread_facts *facts =
		activities_of_thread(activities, trace->thread);
	enum layer highest = LAYER_NONE;
	const char *helper;
	bool is_runtimes;

	for (u32 i = 0; i < stack->depth; i++)
		highest = MAX(highest,
			      (enum layer)stack->frames[i]->function->layer);
	is_runtimes = highest < LAYER_LANGUAGE && facts->has_all_frames;

	trace->own.layer = is_runtimes ? LAYER_LANGUAGE :
					 MAX(highest, LAYER_NATIVE);
	trace->own.place = find_place(activities, trace);
	if (trace->own.place < stack->depth)
		return;

	trace->own.place = 0;
	if (!is_runtimes) {
		trace->own.stand_in = highest ? "[kernel]" : NAME_UNKNOWN;
		return;
	}
	helper = name_helper(activities, trace);
	trace->own.stand_in = helper ?: facts->stand_in;
	trace->own.is_idle_helper = helper && trace_is_wait(trace) &&
				    trace->state == STATE_SLEEPING;
}

/* An interpreter's frame stands for a function that has no name, and so must not be folded. */
static void unlayer_interpreters(struct profile *profile)
{
	for_each_runtime(runtime) {
		for (guint i = 0; runtime->frames.interpreter &&
				  i < profile->functions.by_id->len;
		     i++) {
			struct function *function =
				profile->functions.by_id->pdata[i];

			if (function->layer < LAYER_LANGUAGE &&
			    pattern_matches(runtime->frames.interpreter,
					    function->name))
				function->layer = LAYER_NONE;
		}
	}
}

void places_find(struct activities *activities)
{
	const GPtrArray *traces = activities->profile->traces.by_id;

	unlayer_interpreters(activities->profile);
	for (guint i = 0; i < traces->len; i++)
		place_trace(activities, traces->pdata[i]);
}

/* The runtimes' patterns are the same for threads and for native functions. The last id is spare. */
static u8 traits_of_label(struct activities *activities, const char *label)
{
	struct function function = {
		label,
		"",
		"",
		.layer = LAYER_NATIVE,
		.id = activities->profile->functions.by_id->len,
		.label = label
	};

	activities->function_traits[function.id] = 0;
	return activities_of_function(activities, &function) &
	       (TRAIT_COMPILER | TRAIT_COLLECTOR | TRAIT_HOUSEKEEPING);
}

void places_find_by_layers(struct profile *profile, bool has_all_frames)
{
	u8 *traits = g_new0(u8, profile->functions.by_id->len + 1);
	struct thread_facts *facts =
		g_new(struct thread_facts, profile->threads->len);
	struct activities activities = { profile, NULL, traits, facts };

	for (guint i = 0; i < profile->threads->len; i++) {
		const struct thread *thread = profile->threads->pdata[i];
		g_autofree char *stand_in =
			g_strdup_printf("[native code in %s",
					thread->pool_label + 1);

		facts[i] = (struct thread_facts){
			.is_known = true,
			.has_all_frames = has_all_frames,
			.traits = traits_of_label(&activities, thread->label),
			.stand_in = profile_text(profile, stand_in),
		};
	}
	places_find(&activities);
	g_free(facts);
	g_free(traits);
}
