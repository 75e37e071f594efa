// SPDX-License-Identifier: GPL-2.0-only
/*
 * A profile has only the functions that ran, so the order of a family's members does not tell which
 * are the same. A family with one member in each profile is an anchor, which shows how far the text
 * around it has moved. Namesakes are paired only within the gap between two anchors. If both anchors
 * have moved equally, the gap is taken to be unedited, and its members to have moved with them.
 */

#include <string.h>

#include "base/search.h"
#include "profile/families.h"

struct anchor {
	struct position at[SIDES];
	const struct family *family;
};

/* The anchors of one file, in the order that they have in each profile */
struct anchors {
	GArray *sorted[SIDES];
};

/* The members of one family between an anchor and the next */
struct gap {
	const struct family *family;
	struct anchor before;
	bool is_unedited;
	struct member *members[SIDES];
	size_t count[SIDES];
};

static u64 order_of(struct position position)
{
	return (u64)position.line << 32 | position.column;
}

static struct member *member_at(const GArray *members, size_t index)
{
	return &g_array_index(members, struct member, index);
}

/* Returns how many of @members are at or before @at. */
static size_t rank(const GArray *members, struct position at)
{
	return COUNT_UP_TO(members->len, i, order_of(member_at(members, i)->at),
			   order_of(at));
}

static size_t count_before(const GArray *members, struct position at)
{
	if (!order_of(at))
		return 0;
	return COUNT_UP_TO(members->len, i, order_of(member_at(members, i)->at),
			   order_of(at) - 1);
}

static void destroy_family(void *data)
{
	struct family *family = data;

	for (int side = 0; side < SIDES; side++)
		g_array_unref(family->members[side]);
	g_free(family);
}

GHashTable *families_create(void)
{
	return g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
				     destroy_family);
}

void families_add(GHashTable *families, const char *label, enum side side,
		  struct position at)
{
	struct family *family = g_hash_table_lookup(families, label);
	struct member member = { at, at };
	GArray *members;
	size_t index;

	if (!family) {
		family = g_new(struct family, 1);
		for (int i = 0; i < SIDES; i++)
			family->members[i] =
				g_array_new(FALSE, FALSE, sizeof(member));
		g_hash_table_insert(families, g_strdup(label), family);
	}
	members = family->members[side];
	index = rank(members, at);
	if (!index ||
	    order_of(member_at(members, index - 1)->at) != order_of(at))
		g_array_insert_val(members, index, member);
}

const struct member *family_member(const struct family *family, enum side side,
				   struct position at)
{
	return member_at(family->members[side],
			 rank(family->members[side], at) - 1);
}

size_t family_count_on(const struct family *family, enum side side, u32 line)
{
	const GArray *members = family->members[side];

	return rank(members, (struct position){ line, UINT32_MAX }) -
	       count_before(members, (struct position){ line, 0 });
}

static void destroy_anchors(void *data)
{
	struct anchors *anchors = data;

	for (int side = 0; side < SIDES; side++)
		g_array_unref(anchors->sorted[side]);
	g_free(anchors);
}

static struct anchors *anchors_of(GHashTable *by_file, const char *label)
{
	const char *file = g_strrstr(label, " (") ?: "";
	struct anchors *anchors = g_hash_table_lookup(by_file, file);

	if (!anchors) {
		anchors = g_new(struct anchors, 1);
		for (int side = 0; side < SIDES; side++)
			anchors->sorted[side] =
				g_array_new(FALSE, FALSE,
					    sizeof(struct anchor));
		g_hash_table_insert(by_file, (void *)file, anchors);
	}
	return anchors;
}

static bool is_single(const struct family *family)
{
	return family->members[SIDE_OLD]->len == 1 &&
	       family->members[SIDE_NEW]->len == 1;
}

static void add_anchor(void *label, void *value, void *by_file)
{
	const struct family *family = value;
	struct anchor anchor = { .family = family };

	if (!is_single(family))
		return;
	for (int side = 0; side < SIDES; side++)
		anchor.at[side] = member_at(family->members[side], 0)->at;
	if (!anchor.at[SIDE_OLD].line || !anchor.at[SIDE_NEW].line)
		return;
	g_array_append_val(anchors_of(by_file, label)->sorted[SIDE_OLD],
			   anchor);
}

static int compare_anchors(const void *left, const void *right, void *context)
{
	const struct anchor *a = left, *b = right;
	int side = GPOINTER_TO_INT(context);

	return COMPARE(order_of(a->at[side]), order_of(b->at[side])) ?:
		       COMPARE(order_of(a->at[!side]), order_of(b->at[!side]));
}

/* Returns the new position of the old position @at, if nothing was edited between @anchor and @at. */
static struct position move_with(struct anchor anchor, struct position at)
{
	struct position from = anchor.at[SIDE_OLD], to = anchor.at[SIDE_NEW];

	if (at.line == from.line && at.column && from.column && to.column)
		at.column += to.column - from.column;
	at.line += to.line - from.line;
	return at;
}

/* Collapsed stacks have a column only where a line has several members. */
static bool is_same(struct position a, struct position b)
{
	return a.line == b.line &&
	       (!a.column || !b.column || a.column == b.column);
}

/* Bundlers differ in the columns that they give, so those count only within one line. */
static bool have_moved_equally(struct anchor first, struct anchor second)
{
	struct position expected = move_with(first, second.at[SIDE_OLD]);

	if (first.at[SIDE_OLD].line != second.at[SIDE_OLD].line)
		expected.column = 0;
	return is_same(expected, second.at[SIDE_NEW]);
}

/*
 * An anchor that disagrees with both its neighbours, while those agree, is a function that was moved
 * or is two functions of one name. It tells nothing of the text around it.
 */
static void drop_strays(GArray *anchors)
{
	struct anchor *all = (void *)anchors->data, before = {};
	guint kept = 0;

	for (guint i = 0; i < anchors->len; i++) {
		if (i + 1 < anchors->len &&
		    have_moved_equally(before, all[i + 1]) &&
		    !have_moved_equally(before, all[i]))
			member_at(all[i].family->members[SIDE_OLD], 0)
				->is_guessed = true;
		else
			all[kept++] = before = all[i];
	}
	g_array_set_size(anchors, kept);
}

static void sort_anchors(void *file, void *value, void *unused)
{
	GArray *old = ((struct anchors *)value)->sorted[SIDE_OLD],
	       *new = ((struct anchors *)value)->sorted[SIDE_NEW];

	g_array_sort_with_data(old, compare_anchors, GINT_TO_POINTER(SIDE_OLD));
	drop_strays(old);
	g_array_append_vals(new, old->data, old->len);
	g_array_sort_with_data(new, compare_anchors, GINT_TO_POINTER(SIDE_NEW));
}

static struct position expected_at(const struct gap *gap, size_t index)
{
	return move_with(gap->before, gap->members[SIDE_OLD][index].at);
}

static bool has_expected_lines(const struct gap *gap)
{
	for (size_t i = 0; i < gap->count[SIDE_OLD]; i++) {
		if (expected_at(gap, i).line !=
		    gap->members[SIDE_NEW][i].at.line)
			return false;
	}
	return true;
}

static void pair_in_order(const struct gap *gap)
{
	struct member *old = gap->members[SIDE_OLD],
		      *new = gap->members[SIDE_NEW];

	for (size_t i = 0; i < gap->count[SIDE_OLD]; i++) {
		struct position expected = expected_at(gap, i);

		if (expected.line != gap->before.at[SIDE_NEW].line &&
		    family_count_on(gap->family, SIDE_NEW, expected.line) == 1)
			expected.column = 0;
		old[i].paired = new[i].at;
		old[i].is_guessed = !is_same(expected, new[i].at);
		new[i].is_guessed = old[i].is_guessed;
	}
}

/* Even an unedited gap is in doubt if each profile has a member that the other lacks. */
static void pair_by_position(const struct gap *gap)
{
	struct member *old = gap->members[SIDE_OLD],
		      *new = gap->members[SIDE_NEW];
	size_t pairs = 0,
	       most = MIN(gap->count[SIDE_OLD], gap->count[SIDE_NEW]);

	for (size_t i = 0, j = 0; i < gap->count[SIDE_OLD]; i++) {
		struct position expected = expected_at(gap, i);

		while (j < gap->count[SIDE_NEW] &&
		       !is_same(new[j].at, expected) &&
		       order_of(new[j].at) < order_of(expected))
			j++;
		old[i].is_gone = j == gap->count[SIDE_NEW] ||
				 !is_same(new[j].at, expected);
		if (old[i].is_gone)
			continue;
		old[i].paired = new[j++].at;
		pairs++;
	}
	for (int side = 0; side < SIDES; side++) {
		for (size_t i = 0; i < gap->count[side]; i++)
			gap->members[side][i].is_guessed =
				gap->is_unedited ? pairs < most : most;
	}
}

/* Returns how many of @anchors are at or before @at. */
static size_t rank_anchor(const struct anchors *anchors, enum side side,
			  struct position at)
{
	const struct anchor *all = (const void *)anchors->sorted[side]->data;

	return COUNT_UP_TO(anchors->sorted[side]->len, i,
			   order_of(all[i].at[side]), order_of(at));
}

/* Returns the gap of the old member at @at. It leaves out the first @skipped members of each side. */
static struct gap find_gap(const struct family *family,
			   const struct anchors *anchors, struct position at,
			   size_t skipped)
{
	size_t index = rank_anchor(anchors, SIDE_OLD, at);
	struct gap gap = { family };

	if (index)
		gap.before = g_array_index(anchors->sorted[SIDE_OLD],
					   struct anchor, index - 1);
	gap.is_unedited = true;
	for (int side = 0; side < SIDES; side++) {
		const GArray *members = family->members[side];
		size_t next = rank_anchor(anchors, side, gap.before.at[side]);
		size_t first = MAX(count_before(members, gap.before.at[side]),
				   skipped);
		size_t end = members->len;

		if (next < anchors->sorted[side]->len) {
			struct anchor after =
				g_array_index(anchors->sorted[side],
					      struct anchor, next);

			end = count_before(members, after.at[side]);
			gap.is_unedited &=
				have_moved_equally(gap.before, after);
		} else {
			gap.is_unedited = false;
		}
		gap.members[side] = member_at(members, first);
		gap.count[side] = MAX(end, first) - first;
	}
	return gap;
}

static bool begins_with_top_level(const GArray *members)
{
	struct position at = member_at(members, 0)->at;

	return at.line <= 1 && at.column <= 1;
}

static void pair_namesakes(const struct family *family,
			   const struct anchors *anchors)
{
	const GArray *old = family->members[SIDE_OLD],
		     *new = family->members[SIDE_NEW];
	/* A script's top level never moves. */
	size_t skipped = begins_with_top_level(old) &&
			 begins_with_top_level(new);

	if (skipped)
		member_at(old, 0)->paired = member_at(new, 0)->at;
	for (size_t i = skipped; i < old->len;) {
		struct gap gap = find_gap(family, anchors,
					  member_at(old, i)->at, skipped);

		if (gap.count[SIDE_OLD] == gap.count[SIDE_NEW] &&
		    (!gap.is_unedited || has_expected_lines(&gap)))
			pair_in_order(&gap);
		else
			pair_by_position(&gap);
		i += gap.count[SIDE_OLD];
	}
}

static void pair_family(void *label, void *value, void *by_file)
{
	const struct family *family = value;
	const GArray *old = family->members[SIDE_OLD],
		     *new = family->members[SIDE_NEW];

	if (is_single(family))
		member_at(old, 0)->paired = member_at(new, 0)->at;
	else if (old->len && new->len)
		pair_namesakes(family, anchors_of(by_file, label));
}

void families_pair(GHashTable *families)
{
	g_autoptr(GHashTable) by_file = g_hash_table_new_full(g_str_hash,
							      g_str_equal, NULL,
							      destroy_anchors);

	g_hash_table_foreach(families, add_anchor, by_file);
	g_hash_table_foreach(by_file, sort_anchors, NULL);
	g_hash_table_foreach(families, pair_family, by_file);
}
