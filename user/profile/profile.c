// SPDX-License-Identifier: GPL-2.0-only

#include "base/search.h"
#include "base/sort.h"
#include "base/text.h"
#include "profile/address-map.h"
#include "profile/runtime-event.h"

static guint hash_function(const void *key)
{
	const struct function *f = key;

	return hash_mix(hash_mix(hash_mix(hash_mix(f->line, f->column),
					  (uintptr_t)f->name),
				 (uintptr_t)f->module),
			(uintptr_t)f->file);
}

static gboolean same_function(const void *left, const void *right)
{
	const struct function *a = left, *b = right;

	return a->name == b->name && a->module == b->module &&
	       a->file == b->file && a->line == b->line &&
	       a->column == b->column;
}

static guint hash_frame(const void *key)
{
	const struct frame *frame = key;

	return hash_mix(hash_mix(hash_mix(frame->type,
					  frame->line +
						  frame->inlined_from.line),
				 frame->bytecode_index),
			frame->function->id);
}

static gboolean same_frame(const void *left, const void *right)
{
	const struct frame *a = left, *b = right;

	return a->function == b->function && a->line == b->line &&
	       a->type == b->type && a->tier == b->tier &&
	       a->signature == b->signature &&
	       a->bytecode_index == b->bytecode_index &&
	       a->is_approximate == b->is_approximate && a->stage == b->stage &&
	       a->inlined_from.file == b->inlined_from.file &&
	       a->inlined_from.line == b->inlined_from.line;
}

static guint hash_stack(const void *key)
{
	return ((const struct stack *)key)->hash;
}

static gboolean same_stack(const void *left, const void *right)
{
	const struct stack *a = left, *b = right;

	return a->depth == b->depth && a->cut == b->cut &&
	       !memcmp(a->frames, b->frames, a->depth * sizeof(struct frame *));
}

static guint hash_trace(const void *key)
{
	const struct trace *trace = key;

	return hash_mix(hash_mix(trace->stack->hash, trace->thread->id),
			trace->event->id);
}

static gboolean same_trace(const void *left, const void *right)
{
	const struct trace *a = left, *b = right;

	return a->stack == b->stack && a->thread == b->thread &&
	       a->event == b->event && a->state == b->state &&
	       a->kind == b->kind && a->own.layer == b->own.layer &&
	       a->own.stand_in == b->own.stand_in;
}

/*
 * Returns the entry that equals @item, and adds a copy of @item if there is none. The caller must
 * have set @item's id to the table's length.
 */
static void *table_intern(struct table *table, const void *item, size_t size)
{
	return table_at(table, table_add_copy(table, item, size));
}

/* Takes over a reference to @events. */
struct profile *profile_create(GPtrArray *events)
{
	struct profile *profile = g_new0(struct profile, 1);

	profile->events = events;
	profile->event = events->pdata[0];
	table_init_for_strings(&profile->strings);
	table_init(&profile->functions, hash_function, same_function);
	table_init(&profile->frames, hash_frame, same_frame);
	table_init(&profile->stacks, hash_stack, same_stack);
	table_init(&profile->traces, hash_trace, same_trace);
	profile->threads = g_ptr_array_new_with_free_func(g_free);
	profile->samples =
		g_array_new(FALSE, FALSE, sizeof(struct stored_sample));
	profile->models = g_array_new(FALSE, FALSE, sizeof(struct sample));
	profile->code_events =
		g_array_new(FALSE, FALSE, sizeof(struct code_event));
	profile->runtime_events =
		g_array_new(FALSE, FALSE, sizeof(struct runtime_event));
	return profile;
}

void profile_destroy(struct profile *profile)
{
	g_clear_pointer(&profile->addresses, address_map_unref);
	g_array_unref(profile->runtime_events);
	g_array_unref(profile->code_events);
	g_array_unref(profile->models);
	g_array_unref(profile->samples);
	g_ptr_array_unref(profile->threads);
	table_exit(&profile->traces);
	table_exit(&profile->stacks);
	table_exit(&profile->frames);
	table_exit(&profile->functions);
	table_exit(&profile->strings);
	g_ptr_array_unref(profile->events);
	g_free(profile);
}

/* Cleans and interns a string. All text from other programs enters a profile through here. */
const char *profile_string(struct profile *profile, const char *bytes,
			   size_t size)
{
	g_autofree char *clean = text_clean(bytes, size);

	return table_intern(&profile->strings, clean, strlen(clean) + 1);
}

/* Whether profile_string() has been given @text, or other text that is the same once it is clean. */
bool profile_has_string(const struct profile *profile, const char *text)
{
	g_autofree char *clean = text_clean(text, strlen(text));

	return table_find(&profile->strings, clean) != TABLE_ABSENT;
}

/* Text that equals an interned string is clean already. */
const char *profile_text(struct profile *profile, const char *text)
{
	u32 id = table_find(&profile->strings, text);

	return id == TABLE_ABSENT ?
		       profile_string(profile, text, strlen(text)) :
		       table_at(&profile->strings, id);
}

/* @location is the file or module that the label shows after the function's name. */
const char *profile_label(struct profile *profile,
			  const struct function *function, const char *location)
{
	g_autofree char *label = NULL;

	if (function->shares_line)
		label = g_strdup_printf("%s (%s:%u:%u)", function->name,
					location, function->line,
					function->column);
	else if (function->line)
		label = g_strdup_printf("%s (%s:%u)", function->name, location,
					function->line);
	else if (function->is_member)
		label = g_strdup_printf("%s.%s", function->module,
					function->name);
	else if (function->is_local)
		label = g_strdup_printf("%s (%s)", function->name, location);
	else if (*function->module && !strcmp(function->name, NAME_UNKNOWN))
		label = g_strdup_printf("[unknown in %s]", function->module);
	else
		return function->name;
	return arena_copy(&profile->strings.copies, label, strlen(label) + 1);
}

/* Interns a function. @key needs no id and may lack a label. Its strings are copied. */
const struct function *profile_function(struct profile *profile,
					struct function key)
{
	struct function *function;

	key.name = profile_text(profile, key.name);
	key.module = profile_text(profile, key.module);
	key.file = profile_text(profile, key.file);
	key.id = profile->functions.by_id->len;
	if (key.label)
		key.label = profile_text(profile, key.label);

	profile->has_guest_language |= key.role == ROLE_GUEST;
	function = table_intern(&profile->functions, &key, sizeof(key));
	if (!function->label)
		function->label =
			profile_label(profile, function, function->module);
	return function;
}

/* Interns a frame. @key's tier and signature may be NULL. Its strings are copied. */
const struct frame *profile_frame(struct profile *profile, struct frame key)
{
	key.tier = profile_text(profile, key.tier ?: "");
	key.signature = profile_text(profile, key.signature ?: "");
	if (key.inlined_from.file)
		key.inlined_from.file =
			profile_text(profile, key.inlined_from.file);
	profile->has_approximate_frames |= key.is_approximate;
	key.id = profile->frames.by_id->len;
	return table_intern(&profile->frames, &key, sizeof(key));
}

const struct frame *profile_marker(struct profile *profile, const char *name)
{
	struct frame key = {
		profile_function(profile, (struct function){ name, "", "" }),
		.type = FRAME_UNKNOWN
	};

	return profile_frame(profile, key);
}

/* @key needs no id, and may lack the title and the labels. Its strings are copied. */
const struct thread *profile_add_thread(struct profile *profile,
					struct thread key)
{
	g_autofree char *label =
		key.tid ? g_strdup_printf("[%s tid=%u]", key.name, key.tid) :
			  g_strdup_printf("[%s]", key.name);

	key.id = profile->threads->len;
	key.name = profile_text(profile, key.name);
	key.process_name = profile_text(profile, key.process_name);
	key.process_title =
		profile_text(profile, key.process_title ?: key.process_name);
	key.label = profile_text(profile, label);
	key.pool_label = profile_text(profile, key.pool_label ?: label);
	key.process_label =
		profile_text(profile, key.process_label ?: key.process_title);
	g_ptr_array_add(profile->threads, g_memdup2(&key, sizeof(key)));
	return profile->threads->pdata[key.id];
}

/* Interns a copy of @key, which needs only its frames, its depth and its cut flag. */
const struct stack *profile_stack(struct profile *profile, struct stack *key)
{
	key->id = profile->stacks.by_id->len;
	key->hash = key->cut;
	for (u32 i = 0; i < key->depth; i++)
		key->hash = hash_mix(key->hash, (uintptr_t)key->frames[i]);
	return table_intern(&profile->stacks, key, stack_size(key->depth));
}

/* Interns a trace. The caller must then add a sample to the trace. */
const struct trace *profile_trace(struct profile *profile, struct trace key)
{
	key.id = profile->traces.by_id->len;
	key.count = 0;
	key.weight = 0;
	key.last_model = 0;
	if (key.own.stand_in)
		key.own.stand_in = profile_text(profile, key.own.stand_in);
	return table_intern(&profile->traces, &key, sizeof(key));
}

static bool is_model_of(const struct sample *model, const struct sample *sample)
{
	return model->count == sample->count &&
	       model->weight == sample->weight && model->raw == sample->raw &&
	       model->lock == sample->lock && model->record == sample->record &&
	       model->space_id == sample->space_id &&
	       model->cpu == sample->cpu &&
	       !memcmp(&model->used, &sample->used, sizeof(model->used));
}

void profile_expect_sample(const struct profile *profile,
			   const struct trace *trace)
{
	const struct sample *model =
		&g_array_index(profile->models, struct sample,
			       MAX(trace->last_model, 1) - 1);

	__builtin_prefetch(&model->count);
	__builtin_prefetch(&model->used);
}

void profile_add_sample(struct profile *profile, struct sample sample)
{
	struct trace *trace = (struct trace *)sample.trace;
	struct stored_sample stored = { sample.time };

	trace->count += sample.count;
	trace->weight += sample.weight;
	profile->total += sample.count;
	if (!trace->last_model ||
	    !is_model_of(&g_array_index(profile->models, struct sample,
					trace->last_model - 1),
			 &sample)) {
		g_array_append_val(profile->models, sample);
		trace->last_model = profile->models->len;
	}
	stored.model = trace->last_model - 1;
	g_array_append_val(profile->samples, stored);
}

static int compare_times(const void *a, const void *b)
{
	return COMPARE(((const struct stored_sample *)a)->time,
		       ((const struct stored_sample *)b)->time);
}

void profile_sort_samples(struct profile *profile)
{
	sort_array(profile->samples, compare_times);
}

u64 profile_amount(const struct profile *profile, const struct event *event,
		   bool by_weight)
{
	u64 amount = 0;

	for (guint i = 0; i < profile->traces.by_id->len; i++) {
		const struct trace *trace = profile->traces.by_id->pdata[i];

		if (trace->event == event)
			amount += trace_amount(trace, by_weight);
	}
	return amount;
}

/* Returns how much of the profile's event is in stacks that are cut. */
u64 profile_cut_amount(const struct profile *profile, bool by_weight)
{
	u64 amount = 0;

	for (guint i = 0; i < profile->traces.by_id->len; i++) {
		const struct trace *trace = profile->traces.by_id->pdata[i];

		if (trace->event == profile->event && trace->stack->cut)
			amount += trace_amount(trace, by_weight);
	}
	return amount;
}

bool profile_has_clock(const struct profile *profile)
{
	for (guint i = 0; i < profile->events->len; i++) {
		if (((struct event *)profile->events->pdata[i])->has_clock)
			return true;
	}
	return false;
}

/*
 * Returns the thread that ran for the most samples or, if none ran, any thread with samples. A
 * launcher that waits for the whole recording thus does not count. Without samples it returns NULL.
 */
static const struct thread *busiest_thread(const struct profile *profile)
{
	u64 *counts = g_new0(u64, profile->threads->len + 1);
	const struct thread *busiest = NULL;

	for (guint i = 0; i < profile->traces.by_id->len; i++) {
		const struct trace *trace = profile->traces.by_id->pdata[i];

		if (trace->state == STATE_RUNNING)
			counts[trace->thread->id] += trace->count;
		if (!busiest || counts[trace->thread->id] > counts[busiest->id])
			busiest = trace->thread;
	}
	g_free(counts);
	return busiest;
}

/* Returns a name for what was profiled. It may be "". */
const char *profile_name(const struct profile *profile)
{
	const struct thread *thread = busiest_thread(profile);

	if (profile->whole_machine)
		return "whole machine";
	return thread ? thread->process_title : "";
}

bool profile_has_several_processes(const struct profile *profile)
{
	const GPtrArray *traces = profile->traces.by_id;

	for (guint i = 1; i < traces->len; i++) {
		const struct trace *a = traces->pdata[0], *b = traces->pdata[i];

		if (a->thread->pid != b->thread->pid)
			return true;
	}
	return false;
}

bool stack_is_approximate(const struct stack *stack)
{
	for (u32 i = 0; i < stack->depth; i++) {
		if (stack->frames[i]->is_approximate)
			return true;
	}
	return false;
}

u64 profile_approximate_among(const struct profile *profile,
			      const GPtrArray *traces)
{
	u64 count = 0;

	for (guint i = 0; profile->has_approximate_frames && i < traces->len;
	     i++) {
		const struct trace *trace = traces->pdata[i];

		if (stack_is_approximate(trace->stack))
			count += trace->count;
	}
	return count;
}

u64 profile_approximate_samples(const struct profile *profile)
{
	return profile_approximate_among(profile, profile->traces.by_id);
}
