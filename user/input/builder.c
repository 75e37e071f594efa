// SPDX-License-Identifier: GPL-2.0-only

#include "input/builder.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "name/frames/code-frames.h"
#include "name/places.h"
#include "name/quality/quality.h"
#include "profile/groups.h"
#include "profile/namesakes.h"

/*
 * A format that shares frames between stacks can describe far more frames than it has bytes. The
 * stacks may have this many frames, and a few more for each byte of the input.
 */
#define FRAMES_ALLOWED 30000000
#define FRAMES_A_BYTE 2

/* Outputs need a period to divide time by, even if no event has one. */
#define PERIOD_DEFAULT (NSEC_PER_SEC / 1000)

void builder_init(struct builder *builder, struct input *input, u32 naming)
{
	GPtrArray *events = events_create();

	/* A profile is created with an event, but the real events are not known yet. */
	events_add(events, "");
	*builder = (struct builder){
		input,
		profile_create(events),
		naming,
		.stack = g_malloc(stack_size(BUILDER_DEPTH_MAX)),
		.frames_left = FRAMES_ALLOWED +
			       FRAMES_A_BYTE * g_bytes_get_size(input->bytes),
		.events = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
						NULL),
		.threads = g_hash_table_new_full(g_str_hash, g_str_equal,
						 g_free, NULL),
	};
	g_ptr_array_set_size(events, 0);
	builder->profile->event = NULL;
	builder->profile->is_foreign = true;
	builder->stack->depth = 0;
}

static void exceed(struct builder *builder, const char *what)
{
	if (!builder->has_failed)
		failure_set(
			"%s has %s, which is past the limit; name a smaller profile",
			builder->input->path, what);
	builder->has_failed = true;
}

struct event *builder_event(struct builder *builder, const char *name,
			    struct event model)
{
	struct event *event = g_hash_table_lookup(builder->events, name);
	GPtrArray *events = builder->profile->events;
	guint known = events->len;

	if (event)
		return event;
	if (g_hash_table_size(builder->events) == BUILDER_EVENTS_MAX) {
		exceed(builder,
		       "over " G_STRINGIFY(BUILDER_EVENTS_MAX) " events");
		return events->pdata[0];
	}
	event = events_add(events, name);
	g_hash_table_insert(builder->events, g_strdup(name), event);
	if (events->len > known) {
		model.id = event->id;
		model.name = event->name;
		model.format = event->format;
		model.fields = event->fields;
		*event = model;
	}
	return event;
}

const struct thread *builder_thread(struct builder *builder, struct thread key)
{
	g_autofree char *text = g_strdup_printf("%u %u %llu %s\n%s", key.pid,
						key.tid, key.runtime_id,
						key.name ?: "",
						key.process_name ?: "");
	const struct thread *thread =
		g_hash_table_lookup(builder->threads, text);

	if (thread)
		return thread;
	if (key.name || key.tid)
		builder->found |= INPUT_THREADS;
	if (key.pid)
		builder->found |= INPUT_PROCESSES;
	key.name = key.name ?: key.tid ? "thread" : "all threads";
	key.process_name = key.process_name ?: "";
	thread = profile_add_thread(builder->profile, key);
	g_hash_table_insert(builder->threads, g_steal_pointer(&text),
			    (void *)thread);
	return thread;
}

const struct frame *builder_frame(struct builder *builder,
				  struct function function, struct frame frame)
{
	g_autofree char *with_tier = NULL;

	if (frame.tier && *frame.tier) {
		builder->found |= INPUT_TIERS;
		if (builder->naming & NAMING_SPLIT_TIERS)
			with_tier = g_strdup_printf("%s [%s]", function.name,
						    frame.tier);
		function.name = with_tier ?: function.name;
	}
	if (function.layer)
		builder->found |= INPUT_LAYERS;
	function.module = function.module ?: "";
	function.file = function.file ?: "";
	frame.function = profile_function(builder->profile, function);
	if (frame_line(&frame))
		builder->found |= INPUT_LINES;
	if (frame_line(&frame) && *function.file)
		builder->found |= INPUT_FILES;
	return profile_frame(builder->profile, frame);
}

const struct frame *builder_jit_frame(struct builder *builder,
				      struct jit_name name, const char *module,
				      struct frame frame)
{
	struct function function = {
		.name = name.function,
		.module = name.module,
		.file = name.file,
		.line = name.line,
		.column = name.column,
		.is_local = name.is_local,
		.is_member = name.is_member,
		.role = name.role,
		.layer = name.layer,
	};

	if (!function.module)
		function.module = name.file ? module_of_path(name.file) :
					      module;
	frame.signature = name.signature;
	return builder_frame(builder, function, frame);
}

const struct frame *builder_state_frame(struct builder *builder,
					enum thread_state state)
{
	g_autofree char *name =
		g_strconcat("[", thread_state_names[state], "]", NULL);

	return builder_frame(builder, (struct function){ name },
			     (struct frame){ .type = FRAME_STATE });
}

void builder_push(struct builder *builder, const struct frame *frame)
{
	struct stack *stack = builder->stack;

	if (stack->depth == BUILDER_DEPTH_MAX) {
		exceed(builder, "a stack of over " G_STRINGIFY(
					BUILDER_DEPTH_MAX) " frames");
	} else if (!builder->frames_left) {
		exceed(builder, "too many frames in its stacks for its size");
	} else {
		builder->frames_left--;
		stack->frames[stack->depth++] = frame;
	}
}

const struct stack *builder_stack(struct builder *builder, bool cut)
{
	struct stack *key = builder->stack;
	const struct stack *stack;

	if (!key->depth)
		key->frames[key->depth++] =
			profile_marker(builder->profile, NAME_UNKNOWN);
	key->cut = cut;
	stack = profile_stack(builder->profile, key);
	key->depth = 0;
	return stack;
}

void builder_cover(struct builder *builder, u64 from, u64 until)
{
	struct profile *profile = builder->profile;

	if (from > until || until >= BUILDER_NUMBER_MAX) {
		exceed(builder, "a time of over 2^62 nanoseconds");
		return;
	}
	if (!(builder->found & INPUT_TIMES) || from < profile->start_time)
		profile->start_time = from;
	profile->end_time = MAX(profile->end_time, until);
	builder->found |= INPUT_TIMES;
}

int builder_add(struct builder *builder, struct trace trace,
		struct sample sample)
{
	struct profile *profile = builder->profile;

	if (sample.count >= BUILDER_NUMBER_MAX - profile->total ||
	    sample.weight >= BUILDER_NUMBER_MAX - builder->weight)
		exceed(builder, "amounts that add up to over 2^62");
	else if (builder->found & INPUT_TIMES)
		builder_cover(builder, sample.time,
			      sample.time + (trace_is_wait(&trace) ?
						     sample.weight :
						     0));
	if (builder->has_failed)
		return -1;
	builder->weight += sample.weight;
	sample.trace = profile_trace(profile, trace);
	profile_add_sample(profile, sample);
	return 0;
}

/* If any sample of an event has no weight, all of that event's samples weigh their counts. */
static void drop_partial_weights(struct profile *profile)
{
	for (guint i = 0; i < profile->models->len; i++) {
		struct sample *model =
			&g_array_index(profile->models, struct sample, i);
		struct trace *trace = (struct trace *)model->trace;

		if (trace->event->lacks_weights) {
			model->weight = model->count;
			trace->weight = trace->count;
		}
	}
	for (guint i = 0; i < profile->events->len; i++) {
		struct event *event = profile->events->pdata[i];

		if (event->lacks_weights) {
			event->is_time = false;
			event->is_uneven = false;
			event->is_allocation = false;
			event->has_clock = false;
		}
	}
}

/* Where weights differ, only their mean is a period by which a count may be multiplied. */
static void settle_periods(struct profile *profile)
{
	for (guint i = 0; i < profile->events->len; i++) {
		struct event *event = profile->events->pdata[i];

		if (!event->is_uneven || event->has_waits)
			continue;
		event->period = 0;
		if (event->is_cpu && !event->lacks_counts)
			event->period =
				profile_amount(profile, event, true) /
				MAX(profile_amount(profile, event, false), 1);
	}
}

/* The period of wall time comes first, as JFR counts waits in it. */
static u64 choose_period(const GPtrArray *events)
{
	u64 period = 0;

	for (guint i = 0; i < events->len; i++) {
		const struct event *event = events->pdata[i];

		if (event->has_clock && (!period || event->has_waits))
			period = event->period;
	}
	return period ?: PERIOD_DEFAULT;
}

static void warn_of_flaws(const struct builder *builder)
{
	const struct profile *profile = builder->profile;
	u64 unnamed = 0, cut = 0;

	for (guint i = 0; i < profile->traces.by_id->len; i++) {
		const struct trace *trace = profile->traces.by_id->pdata[i];

		if (!strcmp(trace->stack->frames[0]->function->name,
			    NAME_UNKNOWN))
			unnamed += trace->count;
		if (trace->stack->cut)
			cut += trace->count;
	}
	if (unnamed > profile->total / ALARMING)
		input_warn(
			builder->input,
			"has no name for the innermost function in %s of its samples, which are shown as UNKNOWN",
			SHARE(unnamed, profile->total));
	if (cut > profile->total / ALARMING)
		input_warn(
			builder->input,
			"has CUT stacks in %s of its samples, so the totals of outer functions are too low%s",
			SHARE(cut, profile->total),
			builder->cure_for_cuts ?: "");
}

static void complete(struct builder *builder)
{
	struct profile *profile = builder->profile;

	if (!profile->events->len)
		builder_event(builder, "cpu", (struct event){ .is_cpu = true });
	profile->event = profile->event ?: profile->events->pdata[0];
	drop_partial_weights(profile);
	settle_periods(profile);
	profile->period = choose_period(profile->events);
	profile->lacks_times = !(builder->found & INPUT_TIMES);
	/* Without a date, a source file cannot be shown to be the one that ran. */
	if (!profile->wall_time)
		builder->found &= ~INPUT_FILES;
	profile->splits_tiers = builder->naming & NAMING_SPLIT_TIERS;
	profile_sort_samples(profile);
	namesakes_tell_apart(profile);
	groups_label(profile);
	if (builder->found & INPUT_LAYERS &&
	    !(builder->naming & NAMING_NO_PLACES))
		places_find_by_layers(profile, builder->has_all_frames);
	warn_of_flaws(builder);
}

int builder_finish(struct builder *builder, int status)
{
	bool has_failed = status || builder->has_failed;

	if (has_failed) {
		profile_destroy(builder->profile);
	} else {
		complete(builder);
		builder->input->profile = builder->profile;
		builder->input->lacks = ~builder->found;
	}
	g_hash_table_unref(builder->threads);
	g_hash_table_unref(builder->events);
	g_free(builder->stack);
	return has_failed ? -1 : 0;
}
