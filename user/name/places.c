// SPDX-License-Identifier: GPL-2.0-only

#include "name/places.h"
#include "name/quality/recognize.h"
#include "profile/own.h"

/* The C library's functions wait on behalf of their callers. */
#define C_LIBRARY "^(lib(c|pthread)[-.]|ld-musl)"

/* What the runtimes' patterns say of a function or a thread. */
#define TRAIT_KNOWN (1U << 0)
#define TRAIT_COMPILER (1U << 1)
#define TRAIT_COLLECTOR (1U << 2)
#define TRAIT_HOUSEKEEPING (1U << 3)
#define TRAIT_WAITING (1U << 4)

struct thread_facts {
	bool is_known;
	/* The process's runtime, if it gives all the program's functions frames; or NULL */
	const struct runtime *runtime;
	u8 traits;
	const char *stand_in; /* for its stacks of no known activity */
};

struct placing {
	struct profile *profile;
	struct codemap *map;
	/* These two are by id, and are filled in on demand. */
	u8 *function_traits;
	struct thread_facts *threads;
	/* By space: the runtime whose entry is in one of its stacks */
	GHashTable *entered;
};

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

static bool only_waits(const struct function *function)
{
	return function->layer == LAYER_NATIVE ?
		       pattern_matches(C_LIBRARY, function->module) :
		       runtimes_only_waits(function->label);
}

static u8 traits_of(struct placing *placing, const struct function *function)
{
	u8 *traits = &placing->function_traits[function->id];

	if (*traits)
		return *traits;
	*traits = TRAIT_KNOWN | (only_waits(function) ? TRAIT_WAITING : 0);
	if (function->layer == LAYER_NATIVE)
		*traits |= activity_of(function->label) ?:
				   activity_of(function->module);
	return *traits;
}

static struct space *space_of(const struct placing *placing,
			      const struct thread *thread)
{
	return codemap_space(placing->map, thread->pid, thread->time);
}

static void find_entries_of(struct placing *placing,
			    const struct runtime *runtime)
{
	const GPtrArray *functions = placing->profile->functions.by_id,
			*traces = placing->profile->traces.by_id;
	const struct function *entry = NULL;

	for (guint i = 0; !entry && i < functions->len; i++) {
		const struct function *function = functions->pdata[i];

		if (function->layer == LAYER_NATIVE &&
		    pattern_matches(runtime->frames.entry, function->label))
			entry = function;
	}
	for (guint i = 0; entry && i < traces->len; i++) {
		const struct trace *trace = traces->pdata[i];
		struct space *space = space_of(placing, trace->thread);

		if (recognize(space)->runtime ||
		    g_hash_table_contains(placing->entered, space))
			continue;
		for (u32 j = 0; j < trace->stack->depth; j++) {
			if (trace->stack->frames[j]->function == entry)
				g_hash_table_insert(placing->entered, space,
						    (void *)runtime);
		}
	}
}

static const struct thread_facts *facts_of(struct placing *placing,
					   const struct thread *thread)
{
	struct thread_facts *facts = &placing->threads[thread->id];
	const struct runtime *runtime;
	g_autofree char *stand_in = NULL;
	struct space *space;

	if (facts->is_known)
		return facts;

	facts->is_known = true;
	space = space_of(placing, thread);
	runtime = recognize(space)->runtime ?:
			  g_hash_table_lookup(placing->entered, space);
	if (!runtime || !runtime->frames.are_complete ||
	    recognize(space)->announced == ANNOUNCED_NOTHING)
		return facts;

	stand_in =
		g_strconcat("[native code in ", thread->pool_label + 1, NULL);
	facts->runtime = runtime;
	facts->traits = activity_of(thread->label);
	facts->stand_in =
		profile_string(placing->profile, stand_in, strlen(stand_in));
	return facts;
}

/* The outermost frame that tells counts: a compiler may well start a collection. */
static const char *name_activity(struct placing *placing,
				 const struct trace *trace)
{
	const struct thread_facts *facts = facts_of(placing, trace->thread);
	u8 traits = facts->traits;

	for (u32 i = trace->stack->depth;
	     !(traits & (TRAIT_COMPILER | TRAIT_COLLECTOR)) && i--;)
		traits |= traits_of(placing, trace->stack->frames[i]->function);

	if (traits & TRAIT_COMPILER)
		return "[compiler]";
	if (traits & TRAIT_COLLECTOR)
		return "[collector]";
	return traits & TRAIT_HOUSEKEEPING ? "[runtime]" : facts->stand_in;
}

/* A sleeping thread's place is the innermost function that does more than wait, if it has one. */
static u32 find_place(struct placing *placing, const struct trace *trace)
{
	const struct stack *stack = trace->stack;
	bool sleeps = trace->state == STATE_SLEEPING ||
		      trace->state == STATE_UNINTERRUPTIBLE;
	u32 innermost = stack->depth;

	for (u32 i = 0; i < stack->depth; i++) {
		const struct frame *frame = stack->frames[i];

		if (frame->type == FRAME_STATE || !own_keeps(trace, frame))
			continue;
		if (!sleeps ||
		    !(traits_of(placing, frame->function) & TRAIT_WAITING))
			return i;
		innermost = MIN(innermost, i);
	}
	return innermost;
}

static void place_trace(struct placing *placing, struct trace *trace)
{
	const struct stack *stack = trace->stack;
	enum layer highest = LAYER_NONE;
	bool is_runtimes;

	for (u32 i = 0; i < stack->depth; i++)
		highest = MAX(highest,
			      (enum layer)stack->frames[i]->function->layer);
	is_runtimes = highest < LAYER_LANGUAGE &&
		      facts_of(placing, trace->thread)->runtime;

	trace->own.layer = is_runtimes ? LAYER_LANGUAGE :
					 MAX(highest, LAYER_NATIVE);
	trace->own.place = find_place(placing, trace);
	if (trace->own.place < stack->depth)
		return;

	trace->own.place = 0;
	if (is_runtimes)
		trace->own.stand_in = name_activity(placing, trace);
	else
		trace->own.stand_in = highest ? "[kernel]" : NAME_UNKNOWN;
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

void places_find(struct profile *profile, struct codemap *map)
{
	struct placing placing = {
		profile, map, g_new0(u8, profile->functions.by_id->len),
		g_new0(struct thread_facts, profile->threads->len),
		g_hash_table_new(NULL, NULL)
	};

	unlayer_interpreters(profile);
	for_each_runtime(runtime) {
		if (runtime->frames.entry)
			find_entries_of(&placing, runtime);
	}
	for (guint i = 0; i < profile->traces.by_id->len; i++)
		place_trace(&placing, profile->traces.by_id->pdata[i]);
	g_hash_table_unref(placing.entered);
	g_free(placing.threads);
	g_free(placing.function_traits);
}
