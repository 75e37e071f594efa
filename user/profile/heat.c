// SPDX-License-Identifier: GPL-2.0-only

#include "profile/heat.h"
#include "base/search.h"

struct measuring {
	struct heat_options options;
	GPtrArray *heats;
	GHashTable *index;
	GPtrArray *by_frame; /* the heat that each frame was last added to */
};

static guint hash_heat(const void *key)
{
	const struct heat *heat = key;

	return (heat->function->id * 65599 + heat->line) * 65599 +
	       (heat->thread ? heat->thread->id : 0);
}

static gboolean same_heat(const void *left, const void *right)
{
	const struct heat *a = left, *b = right;

	return a->function == b->function && a->line == b->line &&
	       a->file == b->file && a->thread == b->thread;
}

static struct heat *heat_of(struct measuring *measuring,
			    const struct frame *frame,
			    const struct thread *thread)
{
	struct heat *heat = measuring->by_frame->pdata[frame->id];
	struct heat key = { frame->function,
			    .thread = measuring->options.per_thread ? thread :
								      NULL };

	if (measuring->options.by_line) {
		key.line = frame->line ?: frame->inlined_from.line;
		key.file = frame->inlined_from.file;
	}

	if (!heat || heat->thread != key.thread)
		heat = g_hash_table_lookup(measuring->index, &key);
	if (!heat) {
		heat = g_memdup2(&key, sizeof(key));
		g_hash_table_add(measuring->index, heat);
		g_ptr_array_add(measuring->heats, heat);
	}
	measuring->by_frame->pdata[frame->id] = heat;
	return heat;
}

static void add_trace(struct measuring *measuring, const struct trace *trace)
{
	u64 amount = trace_amount(trace, measuring->options.by_weight);

	for (u32 i = 0; i < trace->stack->depth; i++) {
		const struct frame *frame = trace->stack->frames[i];
		struct heat *heat = heat_of(measuring, frame, trace->thread);

		heat->is_approximate |=
			frame->is_approximate &&
			(heat->line || frame->type == FRAME_INLINED);
		if (!i)
			heat->self += amount;
		if (heat->last_added != trace)
			heat->total += amount;
		heat->last_added = trace;
	}
}

static int hotter_first(const void *left, const void *right)
{
	const struct heat *a = *(struct heat *const *)left;
	const struct heat *b = *(struct heat *const *)right;

	if (a->self != b->self)
		return COMPARE(b->self, a->self);
	if (a->total != b->total)
		return COMPARE(b->total, a->total);
	return strcmp(a->function->label, b->function->label);
}

GPtrArray *heat_measure(const struct profile *profile,
			struct heat_options options)
{
	g_autoptr(GHashTable) index = g_hash_table_new(hash_heat, same_heat);
	g_autoptr(GPtrArray) by_frame = g_ptr_array_new();
	struct measuring measuring = { options,
				       g_ptr_array_new_with_free_func(g_free),
				       index, by_frame };

	g_ptr_array_set_size(by_frame, (gint)profile->frames.by_id->len);
	for (guint i = 0; i < profile->traces.by_id->len; i++) {
		const struct trace *trace = profile->traces.by_id->pdata[i];

		if (trace->event == profile->event)
			add_trace(&measuring, trace);
	}
	g_ptr_array_sort(measuring.heats, hotter_first);
	return measuring.heats;
}
