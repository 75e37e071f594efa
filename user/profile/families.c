// SPDX-License-Identifier: GPL-2.0-only
/*
 * A profile has only the functions that ran, so the order of a family's members does not tell which
 * are the same. A family with one member in each profile is an anchor, which shows how far the text
 * around it has moved. A member between two anchors that have moved equally has moved with them.
 * The other members are loose. Those are paired in order if both profiles have equally many, and
 * otherwise move with the anchor before them.
 */

#include <string.h>

#include "base/search.h"
#include "profile/families.h"

struct anchor {
	struct position at[SIDES];
};

/* The anchors of one file, in the order that they have in each profile */
struct anchors {
	GArray *sorted[SIDES];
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

static void destroy_family(void *data)
{
	struct family *family = data;

	for (int side = 0; side < SIDES; side++)
		g_array_unref(family->members[side]);
	g_clear_pointer(&family->shared_lines, g_hash_table_unref);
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
		family = g_new0(struct family, 1);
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
	struct anchor anchor;

	if (!is_single(family))
		return;
	for (int side = 0; side < SIDES; side++)
		anchor.at[side] = member_at(family->members[side], 0)->at;
	if (!anchor.at[SIDE_OLD].line || !anchor.at[SIDE_NEW].line)
		return;
	for (int side = 0; side < SIDES; side++)
		g_array_append_val(anchors_of(by_file, label)->sorted[side],
				   anchor);
}

static int compare_anchors(const void *left, const void *right, void *context)
{
	const struct anchor *a = left, *b = right;
	int side = GPOINTER_TO_INT(context);

	return COMPARE(order_of(a->at[side]), order_of(b->at[side])) ?:
		       COMPARE(order_of(a->at[!side]), order_of(b->at[!side]));
}

static void sort_anchors(void *file, void *value, void *unused)
{
	const struct anchors *anchors = value;

	for (int side = 0; side < SIDES; side++)
		g_array_sort_with_data(anchors->sorted[side], compare_anchors,
				       GINT_TO_POINTER(side));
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

/* Moves an old member with the anchor before it. Returns whether the member is loose. */
static bool place(const GArray *anchors, enum side side, struct member *member)
{
	const struct anchor *all = (const void *)anchors->data;
	size_t next = COUNT_UP_TO(anchors->len, i, order_of(all[i].at[side]),
				  order_of(member->at));
	struct anchor before = next ? all[next - 1] : (struct anchor){};
	struct position expected;

	/* A script's top level never moves. */
	if (member->at.line <= 1 && member->at.column <= 1)
		return false;
	if (side == SIDE_OLD)
		member->paired = move_with(before, member->at);
	if (next == anchors->len)
		return true;

	expected = move_with(before, all[next].at[SIDE_OLD]);
	/* Bundlers differ in the columns that they give, and those of another line do not matter. */
	if (all[next].at[side].line != member->at.line)
		expected.column = 0;
	return !is_same(expected, all[next].at[SIDE_NEW]);
}

static void pair_loose(const GPtrArray *old, const GPtrArray *new)
{
	if (old->len != new->len) {
		for (guint i = 0; i < old->len; i++)
			((struct member *)old->pdata[i])->is_guessed = new->len;
		for (guint i = 0; i < new->len; i++)
			((struct member *)new->pdata[i])->is_guessed = old->len;
		return;
	}
	for (guint i = 0; i < old->len; i++) {
		struct member *before = old->pdata[i], *after = new->pdata[i];

		before->is_guessed = !is_same(before->paired, after->at);
		after->is_guessed = before->is_guessed;
		before->paired = after->at;
	}
}

static void pair_namesakes(const struct family *family,
			   const struct anchors *anchors)
{
	g_autoptr(GPtrArray) old = g_ptr_array_new();
	g_autoptr(GPtrArray) new = g_ptr_array_new();

	for (int side = 0; side < SIDES; side++) {
		const GArray *members = family->members[side];

		for (guint i = 0; i < members->len; i++) {
			struct member *member = member_at(members, i);

			if (place(anchors->sorted[side], side, member))
				g_ptr_array_add(side == SIDE_OLD ? old : new,
						member);
		}
	}
	pair_loose(old, new);
}

static void find_shared_lines(struct family *family, const GArray *members)
{
	for (guint i = 1; i < members->len; i++) {
		u32 line = member_at(members, i)->paired.line;

		if (line != member_at(members, i - 1)->paired.line)
			continue;
		if (!family->shared_lines)
			family->shared_lines = g_hash_table_new(NULL, NULL);
		g_hash_table_add(family->shared_lines, GUINT_TO_POINTER(line));
	}
}

static void pair_family(void *label, void *value, void *by_file)
{
	struct family *family = value;
	const GArray *old = family->members[SIDE_OLD],
		     *new = family->members[SIDE_NEW];

	if (is_single(family))
		member_at(old, 0)->paired = member_at(new, 0)->at;
	else if (old->len && new->len)
		pair_namesakes(family, anchors_of(by_file, label));
	find_shared_lines(family, old);
	find_shared_lines(family, new);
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
