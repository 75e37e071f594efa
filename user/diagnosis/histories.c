// SPDX-License-Identifier: GPL-2.0-only

#include "diagnosis/histories.h"
#include "base/clock.h"
#include "base/search.h"
#include "diagnosis/words.h"
#include "profile/sample.h"

/* Code that is replaced may finish the calls that it is in. */
#define HANDOVER_TIME (100 * NSEC_PER_MSEC)

static guint hash_history(const void *key)
{
	const struct history_of_function *history = key;

	return hash_mix(history->function->id, (uintptr_t)history->process);
}

static gboolean same_history(const void *left, const void *right)
{
	const struct history_of_function *a = left, *b = right;

	return a->function == b->function && a->process == b->process;
}

static void destroy_history(void *data)
{
	struct history_of_function *history = data;

	g_ptr_array_unref(history->compilations);
	g_free(history);
}

static struct history_of_function *history_of(struct histories *histories,
					      struct history_of_function key)
{
	struct history_of_function *history =
		g_hash_table_lookup(histories->by_function, &key);

	if (history)
		return history;
	key.compilations = g_ptr_array_new_with_free_func(g_free);
	history = g_memdup2(&key, sizeof(key));
	g_hash_table_add(histories->by_function, history);
	g_ptr_array_add(histories->all, history);
	return history;
}

static void count_samples(struct histories *histories)
{
	const GArray *samples = histories->overview->profile->samples;

	for (guint i = 0; i < samples->len; i++) {
		const struct stored_sample *sample =
			&g_array_index(samples, struct stored_sample, i);
		struct spot *spot = &histories->spots[sample->model];

		if (!spot->samples++)
			spot->first_time = sample->time;
		spot->last_time = sample->time;
	}
}

static void find_function(struct histories *histories, struct spot *spot)
{
	const struct trace *trace = spot->trace;
	const struct stack *stack = trace->stack;
	const struct process_overview *process =
		overview_of(histories->overview, trace->thread);

	if (!spot->samples || !process ||
	    !overview_counts(histories->overview, trace) ||
	    (trace->kind != KIND_INTERPRETER && trace->kind != KIND_QUICK &&
	     trace->kind != KIND_OPTIMIZED && trace->kind != KIND_RUNTIME))
		return;

	/* An unnamed frame may be a function's, whose time must not go to its caller. */
	while (spot->innermost < stack->depth &&
	       stack->frames[spot->innermost]->function->layer != LAYER_NONE &&
	       stack->frames[spot->innermost]->function->layer < LAYER_LANGUAGE)
		spot->innermost++;
	if (spot->innermost == stack->depth ||
	    stack->frames[spot->innermost]->function->layer == LAYER_NONE)
		return;

	spot->own = stack_skip_inlined(stack, spot->innermost);
	spot->history =
		history_of(histories,
			   (struct history_of_function){
				   process, spot_frame(spot)->function });
	spot->history->samples += spot->samples;
	if (spot_frame(spot)->type == FRAME_INTERPRETED)
		spot->history->interpreted += spot->samples;
}

/* An agent may report a method twice: when it is compiled, and in the list of all earlier code. */
static struct compilation *find_repeated(const GPtrArray *compilations,
					 const struct code_event *load)
{
	struct compilation *last =
		compilations->len ? compilations->pdata[compilations->len - 1] :
				    NULL;

	return last && load->code->flags & JITPROF_CODE_LATE &&
			       last->load->addr == load->addr &&
			       last->load->code->size == load->code->size ?
		       last :
		       NULL;
}

/* Returns the compilations by their code. */
static GHashTable *add_compilations(struct histories *histories)
{
	const GArray *loads = histories->overview->profile->code_events;
	GHashTable *by_code = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < loads->len; i++) {
		const struct code_event *load =
			&g_array_index(loads, struct code_event, i);
		struct history_of_function key = {
			overview_of(histories->overview, load->thread),
			load->frame->function
		};
		const struct history_of_function *history =
			g_hash_table_lookup(histories->by_function, &key);
		struct compilation *compilation;

		if (!history || load->moved_from ||
		    load->frame->type == FRAME_INTERPRETED)
			continue;
		compilation = find_repeated(history->compilations, load);
		if (!compilation) {
			compilation = g_new0(struct compilation, 1);
			compilation->load = load;
			compilation->is_osr = strstr(load->frame->tier, "OSR");
			g_ptr_array_add(history->compilations, compilation);
		}
		g_hash_table_insert(by_code, (void *)load->code, compilation);
	}
	return by_code;
}

/* Each frame that is not inlined has one address, unless frames have been hidden or added. */
static guint index_of_address(const struct spot *spot)
{
	guint index = 0;

	for (u32 i = 0; i < spot->own; i++)
		index += spot->trace->stack->frames[i]->type != FRAME_INLINED;
	return index;
}

static void find_code(const struct profile *profile, GHashTable *by_code,
		      struct spot *spot, const struct sample *model)
{
	static struct sample_address addresses[SAMPLE_ADDRESSES_MAX];
	struct sample sample = *model;
	u32 count = sample_addresses(&sample, addresses);
	guint index = index_of_address(spot);
	const struct region *caller;
	struct compilation *compilation;

	if (index >= count)
		return;
	spot->region = sample_region(&sample, profile->addresses,
				     &addresses[index], &spot->addr);
	compilation =
		g_hash_table_lookup(by_code,
				    spot->region ? spot->region->loaded : NULL);
	if (!compilation ||
	    compilation->load->frame->function != spot->history->function)
		return;

	spot->compilation = compilation;
	compilation->samples += spot->samples;
	compilation->last_sample =
		MAX(compilation->last_sample, spot->last_time);
	caller = index + 1 < count ? sample_region(&sample, profile->addresses,
						   &addresses[index + 1],
						   &spot->callers_addr) :
				     NULL;
	spot->callers_code = caller ? caller->loaded : NULL;
}

static void add_events(const struct profile *profile, GHashTable *by_code)
{
	profile_for_each_runtime_event(profile, event)
	{
		struct compilation *compilation =
			g_hash_table_lookup(by_code, event->code);

		if (!compilation)
			continue;
		compilation->is_osr |= !!(event->flags & RUNTIME_OSR);
		if (event->kind != RUNTIME_DEOPT ||
		    event->flags & RUNTIME_ROUTINE)
			continue;
		compilation->deopts++;
		if (!(event->flags & RUNTIME_CODE_STAYS))
			compilation->last_deopt = event;
	}
}

/* An overload has code of its own, and so has each of V8's workers. */
static guint hash_role(const void *key)
{
	const struct compilation *compilation = key;

	return g_direct_hash(compilation->load->frame->signature) +
	       compilation->is_osr;
}

static gboolean same_role(const void *left, const void *right)
{
	const struct compilation *a = left, *b = right;

	return a->is_osr == b->is_osr &&
	       a->load->frame->signature == b->load->frame->signature &&
	       (!a->load->frame->function->line ||
		a->load->thread == b->load->thread);
}

static void find_successors(void *data, void *unused)
{
	const GPtrArray *all =
		((struct history_of_function *)data)->compilations;
	g_autoptr(GHashTable) next =
		all->len > 1 ? g_hash_table_new(hash_role, same_role) : NULL;

	for (guint i = all->len; next && i--;) {
		struct compilation *compilation = all->pdata[i];

		compilation->successor = g_hash_table_lookup(next, compilation);
		g_hash_table_add(next, compilation);
	}
}

static int hotter_first(const void *left, const void *right)
{
	const struct history_of_function *a = *(void *const *)left,
					 *b = *(void *const *)right;

	return COMPARE(b->samples, a->samples) ?:
		       strcmp(a->function->label, b->function->label);
}

void histories_init(struct histories *histories,
		    const struct overview *overview)
{
	const struct profile *profile = overview->profile;
	const struct sample *models = (const void *)profile->models->data;
	g_autoptr(GHashTable) by_code = NULL;

	*histories = (struct histories){
		overview, g_new0(struct spot, profile->models->len + 1),
		profile->models->len,
		g_ptr_array_new_with_free_func(destroy_history),
		g_hash_table_new(hash_history, same_history)
	};
	count_samples(histories);
	for (guint i = 0; i < histories->nr_spots; i++) {
		histories->spots[i].trace = models[i].trace;
		find_function(histories, &histories->spots[i]);
	}
	by_code = add_compilations(histories);
	for (guint i = 0; profile->addresses && i < histories->nr_spots; i++) {
		if (histories->spots[i].history)
			find_code(profile, by_code, &histories->spots[i],
				  &models[i]);
	}
	add_events(profile, by_code);
	g_ptr_array_foreach(histories->all, find_successors, NULL);
	g_ptr_array_sort(histories->all, hotter_first);
}

void histories_exit(struct histories *histories)
{
	g_hash_table_unref(histories->by_function);
	g_ptr_array_unref(histories->all);
	g_free(histories->spots);
}

char *compilation_describe_tier(const struct compilation *compilation)
{
	const char *tier = compilation->load->frame->tier;

	return g_strconcat(*tier ? tier : "compiled",
			   compilation->is_osr && !strstr(tier, "OSR") ?
				   " OSR" :
				   "",
			   NULL);
}

static void describe_deopt(GString *text, const struct compilation *compilation,
			   const struct profile *profile)
{
	const struct runtime_event *deopt = compilation->last_deopt;
	g_autofree char *place =
		deopt->place ? words_of_frames_place(deopt->place) : NULL;

	g_string_append(text, "deoptimized");
	if (compilation->deopts > 1)
		g_string_append_printf(text, " %s times, last",
				       COUNT(compilation->deopts));
	g_string_append_printf(text, " at %s: %s%s%s",
			       TIME_IN(profile, deopt->time), deopt->reason,
			       place ? " at " : "", place ?: "");
}

char *compilation_describe_end(const struct compilation *compilation,
			       const struct profile *profile)
{
	const struct compilation *successor = compilation->successor;
	g_autofree char *tier =
		successor ? compilation_describe_tier(successor) : NULL;
	GString *text = g_string_new(NULL);
	u64 end = TIME_NEVER - HANDOVER_TIME;

	if (compilation->last_deopt) {
		describe_deopt(text, compilation, profile);
		end = compilation->last_deopt->time;
	} else if (successor) {
		end = MAX(successor->load->time, profile->start_time);
		g_string_printf(text, "followed by %s", tier);
		if (successor->load->time >= profile->start_time &&
		    !successor->load->is_sighting)
			g_string_append_printf(text, " at %s",
					       TIME_IN(profile, end));
	} else {
		g_string_assign(text, "no later code");
	}
	if (compilation->last_sample > end + HANDOVER_TIME)
		g_string_append_printf(text, ", but still ran at %s",
				       TIME_IN(profile,
					       compilation->last_sample));
	return g_string_free(text, FALSE);
}
