// SPDX-License-Identifier: GPL-2.0-only

#include "profile/heat.h"
#include "base/search.h"
#include "profile/own.h"

struct measuring {
	struct heat_options options;
	GPtrArray *heats;
	GHashTable *index;
	GPtrArray *by_frame; /* the heat that each frame was last added to */
	const struct thread **leaders;
};

static guint hash_heat(const void *key)
{
	const struct heat *heat = key;
	guint hash = hash_mix(heat->line, (uintptr_t)heat->function);

	return hash_mix(hash_mix(hash, (uintptr_t)heat->state),
			heat->thread->id);
}

static gboolean same_heat(const void *left, const void *right)
{
	const struct heat *a = left, *b = right;

	return a->function == b->function && a->stand_in == b->stand_in &&
	       a->state == b->state && a->line == b->line &&
	       a->file == b->file && a->thread == b->thread;
}

/* @key has the heat's thread and state, and its stand-in if @frame is NULL. */
static struct heat *heat_of(struct measuring *measuring,
			    const struct frame *frame, struct heat key)
{
	struct heat *heat;

	if (frame)
		key.function = frame->function;
	if (frame && measuring->options.by_line) {
		key.line = frame_line(frame);
		key.file = frame->inlined_from.file;
	}

	heat = g_hash_table_lookup(measuring->index, &key);
	if (!heat) {
		heat = g_memdup2(&key, sizeof(key));
		g_hash_table_add(measuring->index, heat);
		g_ptr_array_add(measuring->heats, heat);
	}
	heat->is_approximate |= frame && frame->is_approximate &&
				(heat->line || frame->type == FRAME_INLINED);
	return heat;
}

static void add_to_place(struct measuring *measuring, const struct trace *trace,
			 u64 amount)
{
	const struct frame *state = own_placed_state(trace);
	struct heat key = { .stand_in = own_stand_in(trace),
			    .state = state ? state->function : NULL,
			    .is_idle_helper = trace->own.is_idle_helper,
			    .thread = measuring->leaders[trace->thread->id] };
	struct heat *heat =
		heat_of(measuring,
			key.stand_in ? NULL :
				       trace->stack->frames[trace->own.place],
			key);

	heat->self += amount;
	heat->total += amount;
}

static void add_trace(struct measuring *measuring, const struct trace *trace)
{
	const struct thread *leader = measuring->leaders[trace->thread->id];
	u64 amount = trace_amount(trace, measuring->options.by_weight);
	bool is_placed = measuring->options.places_only ||
			 own_placed_state(trace);

	if (is_placed)
		add_to_place(measuring, trace, amount);
	if (measuring->options.places_only)
		return;

	for (u32 i = 0; i < trace->stack->depth; i++) {
		const struct frame *frame = trace->stack->frames[i];
		struct heat *heat = measuring->by_frame->pdata[frame->id];

		if (!heat || heat->thread != leader) {
			heat = heat_of(measuring, frame,
				       (struct heat){ .thread = leader });
			measuring->by_frame->pdata[frame->id] = heat;
		}
		if (!i && !is_placed)
			heat->self += amount;
		if (heat->last_added != trace)
			heat->total += amount;
		heat->last_added = trace;
	}
}

static const char *name_of(const struct heat *heat)
{
	return heat->stand_in ?: heat->function->label;
}

/* The sleep of helper threads comes after every other row that has time of its own. */
static int rank_of(const struct heat *heat, bool by_total)
{
	if (heat->is_idle_helper)
		return 1;
	return heat->self || by_total ? 0 : 2;
}

static int hotter_first(const void *left, const void *right, void *by_total)
{
	const struct heat *a = *(struct heat *const *)left;
	const struct heat *b = *(struct heat *const *)right;

	if (rank_of(a, by_total) != rank_of(b, by_total))
		return COMPARE(rank_of(a, by_total), rank_of(b, by_total));
	if (a->self != b->self && (!by_total || a->total == b->total))
		return COMPARE(b->self, a->self);
	if (a->total != b->total)
		return COMPARE(b->total, a->total);
	return strcmp(name_of(a), name_of(b));
}

GPtrArray *heat_measure(const struct profile *profile,
			struct heat_options options)
{
	g_autoptr(GHashTable) index = g_hash_table_new(hash_heat, same_heat);
	g_autoptr(GPtrArray) by_frame = g_ptr_array_new();
	g_autofree const struct thread **leaders =
		groups_find_leaders(profile, options.grouping);
	struct measuring measuring = { options,
				       g_ptr_array_new_with_free_func(g_free),
				       index, by_frame, leaders };

	g_ptr_array_set_size(by_frame, (gint)profile->frames.by_id->len);
	for (guint i = 0; i < profile->traces.by_id->len; i++) {
		const struct trace *trace = profile->traces.by_id->pdata[i];

		if (trace->event == profile->event)
			add_trace(&measuring, trace);
	}
	g_ptr_array_sort_with_data(measuring.heats, hotter_first,
				   GINT_TO_POINTER(options.sorts_by_total));
	return measuring.heats;
}

char *heat_label(const struct heat *heat)
{
	return g_strjoin(HEAT_STATE_SEPARATOR, name_of(heat),
			 heat->state ? heat->state->label : NULL, NULL);
}
