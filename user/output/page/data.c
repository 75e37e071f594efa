// SPDX-License-Identifier: GPL-2.0-only
/*
 * script/data.js reads this layout. First come the settings and the names, as JSON that is preceded
 * by its size. Tables of packed numbers follow, each preceded by its length. Times are microseconds
 * since the recording began.
 */

#include <jansson.h>

#include "base/pack.h"
#include "base/search.h"
#include "base/text.h"
#include "output/page/data.h"
#include "output/page/jit.h"
#include "output/page/loads.h"
#include "output/page/samples.h"
#include "profile/own.h"
#include "profile/runtime-event.h"

#define FRAME_HEIGHT_DEFAULT 18
#define MIN_WIDTH_DEFAULT 0.5

/* The strings that frames and traces refer to by number. Number 0 is the empty string. */
struct texts {
	GHashTable *numbers;
	json_t *list;
};

static void put_text(GString *out, struct texts *texts, const char *text)
{
	size_t number = GPOINTER_TO_SIZE(
		text && *text ? g_hash_table_lookup(texts->numbers, text) :
				NULL);

	if (text && *text && !number) {
		number = json_array_size(texts->list);
		g_hash_table_insert(texts->numbers, g_strdup(text),
				    GSIZE_TO_POINTER(number));
		json_array_append_new(texts->list, json_string_nocheck(text));
	}
	pack_number(out, number);
}

static json_t *describe_options(const struct profile *profile,
				const struct output_options *options,
				const char *view)
{
	return json_pack("{ss si sb sb sb sb sb sb si si sf sb}", "view", view,
			 "event", profile->event->id, "byWeight",
			 output_by_weight(options, profile->event), "perThread",
			 options->grouping.threads, "pools",
			 options->grouping.pools, "own", options->own,
			 "reverse", options->reverse, "icicle", options->icicle,
			 "width", options->width, "frameHeight",
			 options->frame_height ?: FRAME_HEIGHT_DEFAULT,
			 "minWidth", options->min_width ?: MIN_WIDTH_DEFAULT,
			 "minWidthIsPercent", options->min_width_is_percent);
}

/* A profile's strings are valid UTF-8 without control characters, so little needs an escape. */
static void put_json_string(GString *out, const char *text)
{
	g_string_append_c(out, '"');
	for (;;) {
		size_t plain = strcspn(text, "\"\\");

		g_string_append_len(out, text, (gssize)plain);
		text += plain;
		if (!*text)
			break;
		g_string_append_c(out, '\\');
		g_string_append_c(out, *text++);
	}
	g_string_append_c(out, '"');
}

/* Every load may have a function of its own, and Jansson would take 400 bytes for each. */
static void put_functions(GString *out, const GPtrArray *functions)
{
	g_string_append(out, "\"functions\":[");
	for (guint i = 0; i < functions->len; i++) {
		const struct function *function = functions->pdata[i];

		g_string_append(out, i ? ",[" : "[");
		put_json_string(out, function->label);
		g_string_append_c(out, ',');
		put_json_string(out, function->module);
		g_string_append_c(out, ',');
		put_json_string(out, function->file);
		g_string_append_printf(out, ",%u]", function->line);
	}
	g_string_append_c(out, ']');
}

/* Puts @object without its braces, and frees it. */
static void put_members(GString *out, json_t *object)
{
	char *text = json_dumps(object, JSON_COMPACT | JSON_EMBED);

	g_string_append(out, text);
	free(text);
	json_decref(object);
}

static json_t *describe_events(const GPtrArray *events)
{
	json_t *all = json_array();

	for (guint i = 0; i < events->len; i++) {
		const struct event *event = events->pdata[i];

		json_array_append_new(
			all,
			json_pack("{ss ss sb sb sb sb sb sb sb}", "name",
				  event->name, "unit", event_unit(event),
				  "isCpu", event->is_cpu, "isTime",
				  event->is_time, "hasWaits", event->has_waits,
				  "isLock", event->is_contention, "isUneven",
				  event->is_uneven, "hasClasses",
				  event->is_allocation || event->is_contention,
				  "isPlain", event_is_plain(event)));
	}
	return all;
}

static json_t *describe_threads(const GPtrArray *threads)
{
	json_t *all = json_array();

	for (guint i = 0; i < threads->len; i++) {
		const struct thread *thread = threads->pdata[i];

		json_array_append_new(all,
				      json_pack("{ss ss ss ss ss sI sI}",
						"name", thread->name, "process",
						thread->process_title, "label",
						thread->label, "poolLabel",
						thread->pool_label,
						"processLabel",
						thread->process_label, "pid",
						(json_int_t)thread->pid, "tid",
						(json_int_t)thread->tid));
	}
	return all;
}

/* @out must be empty. */
static void put_head(GString *out, const struct profile *profile,
		     const struct output_options *options, const char *view,
		     json_t *texts, json_t *jit, u64 time_step)
{
	const char *raw = options->title ?: profile_name(profile);
	g_autofree char *title = text_clean(raw, strlen(raw));
	json_t *settings = json_pack(
		"{ss so sb sb sb sb sb sb sb sI sI sI sI sI}", "title", title,
		"options", describe_options(profile, options, view),
		"showsProcesses",
		profile->whole_machine ||
			profile_has_several_processes(profile),
		"embedsSource", options->embed_source, "ordered",
		profile->clock.ordered, "compared",
		profile->comparison != COMPARISON_NONE, "scaled",
		profile->comparison == COMPARISON_SCALED, "lacksTimes",
		profile->lacks_times, "isForeign", profile->is_foreign,
		"period", (json_int_t)profile->period, "wallTime",
		(json_int_t)((profile->wall_time - profile->skipped) / 1000000),
		"timeStep", (json_int_t)time_step, "start",
		(json_int_t)page_time(profile, profile->start_time), "end",
		(json_int_t)page_time(profile, profile->end_time));
	g_autoptr(GString) size = g_string_new(NULL);

	g_string_append_c(out, '{');
	put_members(out, settings);
	g_string_append_c(out, ',');
	put_functions(out, profile->functions.by_id);
	g_string_append_c(out, ',');
	put_members(out, json_pack("{so so so so}", "jit", jit, "events",
				   describe_events(profile->events), "threads",
				   describe_threads(profile->threads), "texts",
				   texts));
	g_string_append_c(out, '}');

	pack_number(size, out->len);
	g_string_prepend_len(out, size->str, (gssize)size->len);
}

/* Without @sources, no source text is written. */
static void put_frames(GString *out, const GPtrArray *frames,
		       struct texts *texts, struct sources *sources)
{
	pack_number(out, frames->len);
	for (guint i = 0; i < frames->len; i++) {
		const struct frame *frame = frames->pdata[i];

		pack_number(out, frame->function->id);
		pack_number(out, frame->type);
		put_text(out, texts, frame->tier);
		pack_number(out, frame->is_approximate);
		pack_number(out, frame->function->layer);
		pack_number(out, frame_line(frame));
		put_text(out, texts,
			 frame->line ? NULL : frame->inlined_from.file);
		put_text(out, texts,
			 sources ? sources_line(sources, frame) : NULL);
		put_text(out, texts,
			 sources ? sources_why_missing(sources, frame) : NULL);
	}
}

static const struct frame *from_root(const struct stack *stack, u32 level)
{
	return stack->frames[stack->depth - 1 - level];
}

/* Returns how many outermost frames two traces share in the tree of their thread. */
static u32 shared_levels(const struct trace *left, const struct trace *right)
{
	const struct stack *a = left->stack, *b = right->stack;
	u32 level = 0;

	if (left->thread != right->thread || a->cut != b->cut)
		return 0;
	while (level < MIN(a->depth, b->depth) &&
	       from_root(a, level) == from_root(b, level))
		level++;
	return level;
}

static int compare_traces(const void *left, const void *right)
{
	const struct trace *x = *(struct trace *const *)left,
			   *y = *(struct trace *const *)right;
	const struct stack *a = x->stack, *b = y->stack;
	u32 level = shared_levels(x, y);

	if (x->thread != y->thread)
		return COMPARE(x->thread->id, y->thread->id);
	if (a->cut != b->cut)
		return COMPARE(a->cut, b->cut);
	if (level == MIN(a->depth, b->depth))
		return COMPARE(a->depth, b->depth);
	return COMPARE(from_root(a, level)->id, from_root(b, level)->id);
}

/*
 * Writes what the script needs to fold @trace by the rule of profile/own.h. The last number is that
 * of the frame that a state or a class is charged to, plus one, or 0 for another leaf.
 */
static void put_own_part(GString *out, const struct trace *trace,
			 struct texts *texts)
{
	u32 place = own_stand_in(trace) ? 0 : trace->own.place;

	pack_number(out, trace->own.layer);
	put_text(out, texts, own_stand_in(trace));
	pack_number(out, own_placed_state(trace) ?
				 trace->stack->frames[place]->id + 1 :
				 0);
}

/*
 * The traces are sorted, and each omits the frames that it shares with the previous trace. The
 * result is a tree in preorder.
 */
static void put_traces(GString *out, const GPtrArray *traces,
		       struct texts *texts)
{
	g_autoptr(GPtrArray) sorted = g_ptr_array_new();

	g_ptr_array_extend(sorted, (GPtrArray *)traces, NULL, NULL);
	g_ptr_array_sort(sorted, compare_traces);

	pack_number(out, traces->len);
	for (guint i = 0; i < sorted->len; i++) {
		const struct trace *trace = sorted->pdata[i];
		const struct stack *stack = trace->stack;
		u32 level = i ? shared_levels(sorted->pdata[i - 1], trace) : 0;

		pack_number(out, trace->id);
		pack_number(out, trace->event->id);
		pack_number(out, trace->kind);
		put_own_part(out, trace, texts);
		pack_number(out, trace->thread->id);
		pack_number(out, stack->cut);
		pack_number(out, level);
		pack_number(out, stack->depth - level);
		for (; level < stack->depth; level++)
			pack_number(out, from_root(stack, level)->id);
	}
}

static void put_loads(GString *out, const struct profile *profile)
{
	g_autoptr(GArray) loads = loads_classify(profile);
	s64 last_time = 0;

	pack_number(out, loads->len);
	for (guint i = 0; i < loads->len; i++) {
		const struct load *load = &g_array_index(loads, struct load, i);
		const struct code_event *event = load->event;

		pack_signed(out, page_time(profile, event->time) - last_time);
		pack_number(out, event->frame->id);
		pack_number(out, event->thread->id);
		pack_number(out, load->subject);
		pack_number(out, load->recompiles);
		last_time = page_time(profile, event->time);
	}
}

/* The script has a lane for each of these. */
enum mark {
	MARK_NONE,
	MARK_COLLECTION,
	MARK_OTHER_PAUSE,
	MARK_DEOPT,
};

static enum mark mark_of(const struct runtime_event *event)
{
	if (runtime_event_is_pause(event))
		return pause_is_for_collection(event) ? MARK_COLLECTION :
							MARK_OTHER_PAUSE;
	return event->kind == RUNTIME_DEOPT ? MARK_DEOPT : MARK_NONE;
}

/* The list ends with a MARK_NONE. */
static void put_marks(GString *out, const struct profile *profile,
		      struct texts *texts)
{
	s64 last_time = 0;

	profile_for_each_runtime_event(profile, event)
	{
		if (!mark_of(event))
			continue;
		pack_number(out, mark_of(event));
		pack_signed(out, page_time(profile, event->time) - last_time);
		pack_number(out, event->duration);
		pack_number(out, event->thread->id);
		pack_number(out, event->place ? event->place->id + 1 : 0);
		put_text(out, texts,
			 event->kind == RUNTIME_DEOPT ? event->reason :
							event->subject);
		last_time = page_time(profile, event->time);
	}
	pack_number(out, MARK_NONE);
}

GString *page_data(const struct profile *profile,
		   const struct output_options *options, const char *view)
{
	u64 time_step = page_time_step(profile);
	g_autoptr(GHashTable) numbers =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GString) stacks = g_string_new(NULL);
	struct texts texts = { numbers, json_pack("[s]", "") };
	struct sources *sources =
		options->embed_source ?
			sources_create(profile, options->listings) :
			NULL;
	json_t *jit = page_describe_jit(profile, options, sources);
	GString *out = g_string_new(NULL);

	put_frames(stacks, profile->frames.by_id, &texts, sources);
	put_traces(stacks, profile->traces.by_id, &texts);
	put_marks(stacks, profile, &texts);
	if (sources)
		sources_destroy(sources);

	put_head(out, profile, options, view, texts.list, jit, time_step);
	g_string_append_len(out, stacks->str, (gssize)stacks->len);
	put_loads(out, profile);
	page_put_samples(out, profile, time_step);
	return out;
}
