// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the functions that are deoptimized again and again. Any program has some deoptimizations, and one
 * wrong guess is often in several pieces of code at once. So what counts is rounds: a new round begins when
 * code fails that was compiled after the previous round began.
 */

#include "base/search.h"
#include "diagnosis/findings.h"
#include "diagnosis/words.h"

#define HOT_PERCENT 2
/* A function is reported for any of these: at one place, */
#define ROUNDS_AT_PLACE 3
#define EVENTS_IN_TWO_ROUNDS 6
#define EVENTS_IN_ONE_ROUND 1000
/* or anywhere in it. */
#define ROUNDS_ANYWHERE 8
#define PLACES_LISTED 3
#define REASONS_LISTED 3

/* The deoptimizations of a function, or of one place in it. */
struct series {
	GPtrArray *events;
	u32 rounds;
	u64 round_began;
};

struct troubled {
	const struct process_overview *process;
	const struct function *function;
	struct series all;
	GPtrArray *places; /* of struct series */
	GHashTable *by_place;
	u64 samples;
	u64 cold; /* among those */
	const struct spot *last_counted;
};

struct search {
	const struct histories *histories;
	GHashTable *by_function;
	GPtrArray *all;
};

static guint hash_troubled(const void *key)
{
	const struct troubled *troubled = key;

	return hash_mix(troubled->function->id, (uintptr_t)troubled->process);
}

static gboolean same_troubled(const void *left, const void *right)
{
	const struct troubled *a = left, *b = right;

	return a->function == b->function && a->process == b->process;
}

static guint hash_place(const void *key)
{
	const struct runtime_event *event = key;

	return hash_mix(frame_line(event->place),
			(u64)event->numbers.site.column << 32 |
				event->numbers.site.bytecode_index);
}

static gboolean same_place(const void *left, const void *right)
{
	const struct runtime_event *a = left, *b = right;

	return frame_line(a->place) == frame_line(b->place) &&
	       a->place->signature == b->place->signature &&
	       a->place->inlined_from.file == b->place->inlined_from.file &&
	       a->numbers.site.column == b->numbers.site.column &&
	       a->numbers.site.bytecode_index == b->numbers.site.bytecode_index;
}

static void destroy_series(void *data)
{
	g_ptr_array_unref(((struct series *)data)->events);
	g_free(data);
}

static void destroy_troubled(void *data)
{
	struct troubled *troubled = data;

	g_ptr_array_unref(troubled->all.events);
	g_ptr_array_unref(troubled->places);
	g_hash_table_unref(troubled->by_place);
	g_free(troubled);
}

static struct troubled *troubled_of(struct search *search, struct troubled key)
{
	struct troubled *troubled =
		g_hash_table_lookup(search->by_function, &key);

	if (troubled)
		return troubled;
	key.all.events = g_ptr_array_new();
	key.places = g_ptr_array_new_with_free_func(destroy_series);
	key.by_place = g_hash_table_new(hash_place, same_place);
	troubled = g_memdup2(&key, sizeof(key));
	g_hash_table_add(search->by_function, troubled);
	g_ptr_array_add(search->all, troubled);
	return troubled;
}

static struct series *series_at(struct troubled *troubled,
				const struct runtime_event *event)
{
	struct series *series = g_hash_table_lookup(troubled->by_place, event);

	if (series)
		return series;
	series = g_new0(struct series, 1);
	series->events = g_ptr_array_new();
	g_hash_table_insert(troubled->by_place, (void *)event, series);
	g_ptr_array_add(troubled->places, series);
	return series;
}

static void add_to_series(struct series *series,
			  const struct runtime_event *event,
			  const struct code_event *load)
{
	g_ptr_array_add(series->events, (void *)event);
	if (series->rounds && (!load || load->time <= series->round_began))
		return;
	series->rounds++;
	series->round_began = event->time;
}

static GHashTable *index_loads(const GArray *loads)
{
	GHashTable *by_code = g_hash_table_new(NULL, NULL);

	for (guint i = loads->len; i--;) {
		const struct code_event *load =
			&g_array_index(loads, struct code_event, i);

		g_hash_table_insert(by_code, (void *)load->code, (void *)load);
	}
	return by_code;
}

static void gather(struct search *search)
{
	const struct overview *overview = search->histories->overview;
	g_autoptr(GHashTable) loads = NULL;

	profile_for_each_runtime_event(overview->profile, event)
	{
		struct troubled key = { overview_of(overview, event->thread) };
		const struct code_event *load;
		struct troubled *troubled;

		if (!event->place || !key.process ||
		    event->flags & RUNTIME_ROUTINE)
			continue;
		loads = loads ?: index_loads(overview->profile->code_events);
		load = g_hash_table_lookup(loads, event->code);
		key.function = event->place->function;
		troubled = troubled_of(search, key);
		add_to_series(&troubled->all, event, load);
		add_to_series(series_at(troubled, event), event, load);
	}
}

/* Returns the function that frame @index of @spot counts for, unless a deeper frame has counted already. */
static struct troubled *troubled_in(const struct search *search,
				    const struct spot *spot, u32 index)
{
	struct troubled key = { spot->history->process,
				spot->trace->stack->frames[index]->function };
	struct troubled *troubled =
		g_hash_table_lookup(search->by_function, &key);

	return troubled && troubled->last_counted != spot ? troubled : NULL;
}

static void count_samples(const struct search *search, const struct spot *spot)
{
	for (u32 i = spot->innermost; spot->history && i <= spot->own; i++) {
		struct troubled *troubled = troubled_in(search, spot, i);

		if (!troubled)
			continue;
		troubled->last_counted = spot;
		troubled->samples += spot->samples;
		if (spot_frame(spot)->type != FRAME_COMPILED)
			troubled->cold += spot->samples;
	}
}

static bool is_repeated(const struct series *series)
{
	return series->rounds >= ROUNDS_AT_PLACE ||
	       (series->rounds == 2 &&
		series->events->len >= EVENTS_IN_TWO_ROUNDS) ||
	       series->events->len >= EVENTS_IN_ONE_ROUND;
}

static int worse_first(const void *left, const void *right)
{
	const struct series *a = *(void *const *)left,
			    *b = *(void *const *)right;

	return COMPARE(is_repeated(b), is_repeated(a)) ?:
		       COMPARE(b->rounds, a->rounds)   ?:
		       COMPARE(b->events->len, a->events->len);
}

/* Lists the reasons in the order in which they first came. */
static char *list_reasons(const GPtrArray *events)
{
	const char *reasons[REASONS_LISTED] = { 0 };
	u64 counts[REASONS_LISTED + 1] = { 0 };
	GString *text = g_string_new(NULL);

	for (guint i = 0; i < events->len; i++) {
		const char *reason =
			((struct runtime_event *)events->pdata[i])->reason;
		int slot = 0;

		while (slot < REASONS_LISTED && reasons[slot] &&
		       strcmp(reasons[slot], reason) != 0)
			slot++;
		if (slot < REASONS_LISTED)
			reasons[slot] = reason;
		counts[slot]++;
	}
	for (int i = 0; i <= REASONS_LISTED && counts[i]; i++)
		g_string_append_printf(text, "%s%s for %s", i ? ", " : "",
				       COUNT(counts[i]),
				       i < REASONS_LISTED ? reasons[i] :
							    "other reasons");
	return g_string_free(text, FALSE);
}

static void describe_place(struct finding *finding, const GPtrArray *events,
			   const struct profile *profile)
{
	const struct runtime_event *first = events->pdata[0],
				   *last = events->pdata[events->len - 1];
	g_autofree char *place = words_of_frames_place(first->place);
	g_autofree char *reasons = list_reasons(events);

	finding_add_evidence(finding, "At %s%s, from %s to %s: %s.", place,
			     first->flags & RUNTIME_IN_INLINED ?
				     ", in a function that it inlines" :
				     "",
			     TIME_IN(profile, first->time),
			     TIME_IN(profile, last->time), reasons);
}

static void report(GPtrArray *findings, const struct troubled *troubled,
		   const struct profile *profile)
{
	const GPtrArray *places = troubled->places;
	const struct series *worst = places->pdata[0];
	struct finding *finding;

	if (!finding_is_hot(troubled->process, troubled->samples,
			    HOT_PERCENT) ||
	    troubled->function->is_library ||
	    !(is_repeated(worst) || troubled->all.rounds >= ROUNDS_ANYWHERE))
		return;

	finding = finding_create(
		findings,
		(struct finding){
			troubled->process, troubled->function,
			troubled->samples,
			words_of_frames_place(
				((struct runtime_event *)worst->events->pdata[0])
					->place),
			g_strdup("is deoptimized again and again") });
	finding_add_evidence(
		finding,
		"It was deoptimized %s times, in %s round%s of compiling.",
		COUNT(troubled->all.events->len), COUNT(troubled->all.rounds),
		PLURAL(troubled->all.rounds));
	for (guint i = 0; i < MIN(places->len, PLACES_LISTED); i++)
		describe_place(finding,
			       ((struct series *)places->pdata[i])->events,
			       profile);
	finding_add_evidence(
		finding,
		"Of its %s samples, %s ran in the interpreter or a quick tier.",
		COUNT(troubled->samples),
		SHARE(troubled->cold, troubled->samples));
}

void findings_add_deopts(GPtrArray *findings, const struct histories *histories)
{
	g_autoptr(GPtrArray) all =
		g_ptr_array_new_with_free_func(destroy_troubled);
	g_autoptr(GHashTable) by_function =
		g_hash_table_new(hash_troubled, same_troubled);
	struct search search = { histories, by_function, all };

	gather(&search);
	for (guint i = 0; all->len && i < histories->nr_spots; i++)
		count_samples(&search, &histories->spots[i]);
	for (guint i = 0; i < all->len; i++) {
		struct troubled *troubled = all->pdata[i];

		g_ptr_array_sort(troubled->places, worse_first);
		report(findings, troubled, histories->overview->profile);
	}
}
