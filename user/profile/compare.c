// SPDX-License-Identifier: GPL-2.0-only
/* Functions are matched by their labels, because collapsed stacks have nothing else. */

#include <string.h>

#include "profile/compare.h"
#include "profile/copy.h"
#include "profile/families.h"

/* Keeps a function that has gone apart from a namesake that is now on its line. */
#define OLD_PLACE " in the old profile"

struct comparing {
	struct copy copy;
	GHashTable *families; /* by the label without its position */
	enum side side;
	struct label_ops ops;
	/* By a short label: the only label that shortens to it, or NULL if there are several */
	GHashTable *long_labels;
	GHashTable *guessed; /* the original functions whose pairing is a guess */
};

/* Takes the ":12" off a label that ends in ":12)". Returns 0 if it has no such number. */
static u32 take_number(char *label)
{
	char *colon = strrchr(label, ':');
	size_t digits = colon ? strspn(colon + 1, G_CSET_DIGITS) : 0;
	u32 number;

	if (!digits || digits > 9 || colon[1] == '0' ||
	    strcmp(colon + 1 + digits, ")") != 0)
		return 0;
	number = strtoul(colon + 1, NULL, 10);
	memcpy(colon, ")", sizeof(")"));
	return number;
}

/* "parse (main.js:12)" and "parse (main.js:12:7)" become "parse (main.js)". Free it with g_free(). */
static char *take_position(const struct comparing *comparing,
			   const struct function *function,
			   struct position *ret)
{
	char *bare = g_strdelimit(g_strdup(function->label), ";", ':');
	u32 last = take_number(bare), first = take_number(bare);

	*ret = first ? (struct position){ first, last } :
		       (struct position){ last, function->column };
	/* If one profile is collapsed text, the other must not know more than its labels tell. */
	if (!first && comparing->copy.to->has_only_labels)
		ret->column = 0;
	comparing->ops.remove_serials(bare);
	return bare;
}

static void add_members(const struct comparing *comparing, enum side side,
			const GPtrArray *functions)
{
	for (guint i = 0; i < functions->len; i++) {
		struct position at;
		g_autofree char *bare =
			take_position(comparing, functions->pdata[i], &at);

		families_add(comparing->families, bare, side, at);
	}
}

static void add_long_label(void *label, void *family, void *context)
{
	const struct comparing *comparing = context;
	g_autofree char *shorter = g_strdup(label);
	bool is_first;

	comparing->ops.shorten(shorter);
	if (!strcmp(shorter, label))
		return;
	is_first = !g_hash_table_contains(comparing->long_labels, shorter);
	g_hash_table_insert(comparing->long_labels, g_steal_pointer(&shorter),
			    is_first ? label : NULL);
}

static bool is_on(const struct comparing *comparing, const char *label,
		  enum side side)
{
	const struct family *family =
		g_hash_table_lookup(comparing->families, label);

	return family->members[side]->len;
}

/* A label that only one profile has is matched with its long form, if only the other has that. */
static const char *lengthen(const struct comparing *comparing,
			    const char *label)
{
	const char *longer = g_hash_table_lookup(comparing->long_labels, label);
	enum side other = comparing->side == SIDE_OLD ? SIDE_NEW : SIDE_OLD;

	return longer && !is_on(comparing, label, other) &&
			       !is_on(comparing, longer, comparing->side) ?
		       longer :
		       label;
}

static const struct function *rename_function(struct copy *copy,
					      const struct function *function)
{
	struct comparing *comparing =
		container_of(copy, struct comparing, copy);
	struct position at;
	g_autofree char *bare = take_position(comparing, function, &at);
	const struct family *family =
		g_hash_table_lookup(comparing->families, bare);
	const GArray *old = family->members[SIDE_OLD],
		     *new = family->members[SIDE_NEW];
	const struct member *member =
		family_member(family, comparing->side, at);
	size_t on_new_line =
		family_count_on(family, SIDE_NEW, member->paired.line);
	const char *mark = member->is_gone && on_new_line ? OLD_PLACE : "";
	int length = (int)strlen(bare) - 1;
	g_autofree char *whole = NULL;

	if (member->is_guessed)
		g_hash_table_add(comparing->guessed, (void *)function);
	at = member->paired;
	if (at.column &&
	    MAX(on_new_line, family_count_on(family, SIDE_OLD, at.line)) > 1)
		whole = g_strdup_printf("%.*s:%u:%u%s)", length, bare, at.line,
					at.column, mark);
	else if (at.line && MAX(old->len, new->len) > 1)
		whole = g_strdup_printf("%.*s:%u%s)", length, bare, at.line,
					mark);
	return profile_function(copy->to,
				(struct function){
					whole ?: lengthen(comparing, bare), "",
					"", .layer = function->layer });
}

/* Frames for processes help only if they match. Titles do not when, say, a script was renamed. */
static bool have_same_processes(const struct profile *const profiles[SIDES])
{
	return profile_has_several_processes(profiles[SIDE_OLD]) &&
	       profile_has_several_processes(profiles[SIDE_NEW]) &&
	       !strcmp(profile_name(profiles[SIDE_OLD]),
		       profile_name(profiles[SIDE_NEW]));
}

/* Returns the name of the root frame for @thread's process, or NULL. Pids differ from run to run. */
static const char *root_of(const struct profile *profile,
			   const struct thread *thread, bool by_title)
{
	if (profile->whole_machine)
		return thread->process_name;
	return by_title ? thread->process_title : NULL;
}

static void add_side(struct copy *copy, const struct profile *profile,
		     const char *name, bool by_title)
{
	struct profile *to = copy->to;
	struct trace key = { profile_add_thread(
		to, (struct thread){ .name = name, .process_name = "" }) };

	for (guint i = 0; i < profile->traces.by_id->len; i++) {
		const struct trace *trace = profile->traces.by_id->pdata[i];

		if (trace->event != profile->event)
			continue;
		key.event = to->event;
		key.stack =
			copy_stack(copy, trace->stack,
				   root_of(profile, trace->thread, by_title));
		/* If one side has no places, then neither side gets any. */
		if (!to->has_only_labels)
			key.own = trace->own;
		profile_add_sample(to, (struct sample){
					       0, trace->count, trace->weight,
					       profile_trace(to, key) });
	}
}

static const struct function *innermost_of(GHashTable *functions,
					   const struct stack *stack)
{
	for (u32 i = 0; i < stack->depth; i++) {
		if (g_hash_table_contains(functions,
					  stack->frames[i]->function))
			return stack->frames[i]->function;
	}
	return NULL;
}

static struct guesses measure_guesses(GHashTable *guessed,
				      const struct profile *profile)
{
	const GPtrArray *traces = profile->traces.by_id;
	struct guesses guesses = {
		.all = profile_amount(profile, profile->event, true)
	};
	u64 heaviest = 0;

	for (guint i = 0; g_hash_table_size(guessed) && i < traces->len; i++) {
		const struct trace *trace = traces->pdata[i];
		const struct function *function =
			innermost_of(guessed, trace->stack);

		if (!function || trace->event != profile->event)
			continue;
		guesses.weight += trace->weight;
		if (trace->weight > heaviest)
			guesses.example = function->label;
		heaviest = MAX(heaviest, trace->weight);
	}
	return guesses;
}

struct profile *compare_profiles(const struct profile *const profiles[SIDES],
				 const char *const names[SIDES],
				 enum comparison comparison,
				 struct label_ops ops,
				 struct guesses ret[SIDES])
{
	g_autoptr(GHashTable) families = families_create();
	g_autoptr(GHashTable) guessed = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) long_labels =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct comparing comparing = { .families = families,
				       .ops = ops,
				       .long_labels = long_labels,
				       .guessed = guessed };
	struct profile *both =
		profile_create(g_ptr_array_ref(profiles[SIDE_NEW]->events));

	both->event = profiles[SIDE_NEW]->event;
	both->comparison = comparison;
	both->period =
		MIN(profiles[SIDE_OLD]->period, profiles[SIDE_NEW]->period);
	both->is_foreign = profiles[SIDE_OLD]->is_foreign ||
			   profiles[SIDE_NEW]->is_foreign;
	both->has_only_labels = !both->period ||
				profiles[SIDE_OLD]->has_only_labels ||
				profiles[SIDE_NEW]->has_only_labels;
	copy_init(&comparing.copy, both);
	comparing.copy.rename = rename_function;
	for (int side = 0; side < SIDES; side++)
		add_members(&comparing, side, profiles[side]->functions.by_id);
	families_pair(families);
	g_hash_table_foreach(families, add_long_label, &comparing);
	for (int side = 0; side < SIDES; side++) {
		comparing.side = side;
		add_side(&comparing.copy, profiles[side], names[side],
			 have_same_processes(profiles));
		ret[side] = measure_guesses(guessed, profiles[side]);
	}
	copy_exit(&comparing.copy);
	return both;
}
