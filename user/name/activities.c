// SPDX-License-Identifier: GPL-2.0-only

#include "name/activities.h"
#include "name/quality/recognize.h"

/* The C library's functions wait on behalf of their callers. */
#define C_LIBRARY "^(lib(c|pthread)[-.]|ld-musl)"

static u8 activity_of(const char *text)
{
	for_each_runtime(runtime) {
		if (pattern_matches(runtime->frames.compiler, text))
			return TRAIT_COMPILER;
		if (pattern_matches(runtime->frames.collector, text))
			return TRAIT_COLLECTOR;
		if (pattern_matches(runtime->frames.housekeeping, text))
			return TRAIT_HOUSEKEEPING;
	}
	return 0;
}

static bool is_runtimes_own(const struct function *function)
{
	for_each_runtime(runtime) {
		if (pattern_matches(runtime->frames.own, function->label) ||
		    pattern_matches(runtime->frames.own, function->module))
			return true;
	}
	return false;
}

static bool only_waits(const struct function *function)
{
	return function->layer == LAYER_NATIVE ?
		       pattern_matches(C_LIBRARY, function->module) :
		       runtimes_only_waits(function->label);
}

u8 activities_of_function(struct activities *activities,
			  const struct function *function)
{
	u8 *traits = &activities->function_traits[function->id];

	if (*traits)
		return *traits;
	*traits = TRAIT_KNOWN | (only_waits(function) ? TRAIT_WAITING : 0);
	if (function->layer == LAYER_NATIVE)
		*traits |= activity_of(function->label) ?:
				   activity_of(function->module);
	if (function->layer == LAYER_NATIVE && is_runtimes_own(function))
		*traits |= TRAIT_RUNTIMES_OWN;
	return *traits;
}

static struct space *space_of(const struct activities *activities,
			      const struct thread *thread)
{
	return codemap_space(activities->map, thread->pid, thread->time);
}

static void find_entries_of(struct activities *activities,
			    const struct runtime *runtime)
{
	const GPtrArray *functions = activities->profile->functions.by_id,
			*traces = activities->profile->traces.by_id;
	const struct function *entry = NULL;

	for (guint i = 0; !entry && i < functions->len; i++) {
		const struct function *function = functions->pdata[i];

		if (function->layer == LAYER_NATIVE &&
		    pattern_matches(runtime->frames.entry, function->label))
			entry = function;
	}
	for (guint i = 0; entry && i < traces->len; i++) {
		const struct trace *trace = traces->pdata[i];
		struct space *space = space_of(activities, trace->thread);

		if (recognize(space)->runtime ||
		    g_hash_table_contains(activities->entered, space))
			continue;
		for (u32 j = 0; j < trace->stack->depth; j++) {
			if (trace->stack->frames[j]->function == entry)
				g_hash_table_insert(activities->entered, space,
						    (void *)runtime);
		}
	}
}

const struct thread_facts *activities_of_thread(struct activities *activities,
						const struct thread *thread)
{
	struct thread_facts *facts = &activities->threads[thread->id];
	const struct runtime *runtime;
	g_autofree char *stand_in = NULL;
	struct space *space;

	if (facts->is_known)
		return facts;

	facts->is_known = true;
	space = space_of(activities, thread);
	runtime = recognize(space)->runtime ?:
			  g_hash_table_lookup(activities->entered, space);
	facts->runtime = runtime;
	facts->traits = runtime ? activity_of(thread->label) : 0;
	if (!runtime || !runtime->frames.are_complete ||
	    recognize(space)->announced == ANNOUNCED_NOTHING)
		return facts;

	stand_in =
		g_strconcat("[native code in ", thread->pool_label + 1, NULL);
	facts->has_all_frames = true;
	facts->stand_in = profile_text(activities->profile, stand_in);
	return facts;
}

u8 activities_of_trace(struct activities *activities, const struct trace *trace,
		       u32 depth)
{
	u8 traits = activities_of_thread(activities, trace->thread)->traits;

	while (!(traits & (TRAIT_COMPILER | TRAIT_COLLECTOR)) && depth--)
		traits |= activities_of_function(
			activities, trace->stack->frames[depth]->function);
	return traits;
}

void activities_init(struct activities *activities, struct profile *profile,
		     struct codemap *map)
{
	*activities = (struct activities){
		profile, map, g_new0(u8, profile->functions.by_id->len),
		g_new0(struct thread_facts, profile->threads->len),
		g_hash_table_new(NULL, NULL)
	};
	for_each_runtime(runtime) {
		if (runtime->frames.entry)
			find_entries_of(activities, runtime);
	}
}

void activities_exit(struct activities *activities)
{
	g_hash_table_unref(activities->entered);
	g_free(activities->threads);
	g_free(activities->function_traits);
}
