// SPDX-License-Identifier: GPL-2.0-only
/*
 * Functions are matched by their labels, because collapsed stacks have nothing else. An edit above
 * a function changes the line or column in its label, so the labels that differ only in position
 * form a family. If a family has the same number of members in both profiles, the members are
 * paired in the order of their positions.
 */

#include <string.h>

#include "profile/compare.h"
#include "base/search.h"
#include "profile/copy.h"

struct comparing {
	struct copy copy;
	GHashTable *families; /* by the label without its position */
	enum side side;
	struct label_ops ops;
	/* By a short label: the only label that shortens to it, or NULL if there are several */
	GHashTable *long_labels;
};

/* Where a function is defined in its file. A line or column of 0 is unknown. */
struct position {
	u32 line;
	u32 column;
};

/* The positions of a family's members in each profile, sorted and without duplicates. */
struct family {
	GArray *members[SIDES];
};

static void destroy_family(void *data)
{
	struct family *family = data;

	for (int side = 0; side < SIDES; side++)
		g_array_unref(family->members[side]);
	g_free(family);
}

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
	comparing->ops.remove_serials(bare);
	return bare;
}

static u64 order_of(struct position position)
{
	return (u64)position.line << 32 | position.column;
}

/* Returns how many of @members are at or before @position. */
static size_t rank(const GArray *members, struct position position)
{
	return COUNT_UP_TO(members->len, i,
			   order_of(g_array_index(members, struct position, i)),
			   order_of(position));
}

static void add_member(const struct comparing *comparing, enum side side,
		       const struct function *function)
{
	GHashTable *families = comparing->families;
	struct position position;
	g_autofree char *bare = take_position(comparing, function, &position);
	struct family *family = g_hash_table_lookup(families, bare);
	GArray *members;
	size_t at;

	if (!family) {
		family = g_new(struct family, 1);
		for (int i = 0; i < SIDES; i++)
			family->members[i] =
				g_array_new(FALSE, FALSE, sizeof(position));
		g_hash_table_insert(families, g_steal_pointer(&bare), family);
	}
	members = family->members[side];
	at = rank(members, position);
	if (!at || order_of(g_array_index(members, struct position, at - 1)) !=
			   order_of(position))
		g_array_insert_val(members, at, position);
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

static bool has_several_on(const GArray *members, u32 line)
{
	size_t end = rank(members, (struct position){ line, UINT32_MAX });

	return end > 1 &&
	       g_array_index(members, struct position, end - 2).line == line;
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
	int length = (int)strlen(bare) - 1;
	g_autofree char *whole = NULL;

	if (comparing->side == SIDE_OLD && old->len == new->len)
		at = g_array_index(new, struct position, rank(old, at) - 1);
	if (at.column &&
	    (has_several_on(old, at.line) || has_several_on(new, at.line)))
		whole = g_strdup_printf("%.*s:%u:%u)", length, bare, at.line,
					at.column);
	else if (at.line && MAX(old->len, new->len) > 1)
		whole = g_strdup_printf("%.*s:%u)", length, bare, at.line);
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
		/* Collapsed stacks have neither times nor places, so then neither side gets places. */
		if (to->period)
			key.own = trace->own;
		profile_add_sample(to, (struct sample){
					       0, trace->count, trace->weight,
					       profile_trace(to, key) });
	}
}

struct profile *compare_profiles(const struct profile *const profiles[SIDES],
				 const char *const names[SIDES],
				 enum comparison comparison,
				 struct label_ops ops)
{
	g_autoptr(GHashTable) families =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
				      destroy_family);
	g_autoptr(GHashTable) long_labels =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct comparing comparing = { .families = families,
				       .ops = ops,
				       .long_labels = long_labels };
	struct profile *both =
		profile_create(g_ptr_array_ref(profiles[SIDE_NEW]->events));

	both->event = profiles[SIDE_NEW]->event;
	both->comparison = comparison;
	both->period =
		MIN(profiles[SIDE_OLD]->period, profiles[SIDE_NEW]->period);
	copy_init(&comparing.copy, both);
	comparing.copy.rename = rename_function;
	for (int side = 0; side < SIDES; side++) {
		const GPtrArray *functions = profiles[side]->functions.by_id;

		for (guint i = 0; i < functions->len; i++)
			add_member(&comparing, side, functions->pdata[i]);
	}
	g_hash_table_foreach(families, add_long_label, &comparing);
	for (int side = 0; side < SIDES; side++) {
		comparing.side = side;
		add_side(&comparing.copy, profiles[side], names[side],
			 have_same_processes(profiles));
	}
	copy_exit(&comparing.copy);
	return both;
}
