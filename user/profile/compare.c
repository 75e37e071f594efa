// SPDX-License-Identifier: GPL-2.0-only
/*
 * Two profiles as one. Functions are matched by their labels, which are all that
 * collapsed stacks have. An edit above a function changes the line in its label,
 * so labels that differ in nothing else are a family. Where a family has as many
 * members in both profiles, they are paired in the order of their lines.
 */

#include "profile/compare.h"
#include "base/search.h"
#include "profile/copy.h"

struct comparing {
	struct copy copy;
	GHashTable *families; /* by their label without a line */
	enum side side;
};

/* Its members' lines in each profile: sorted, and no two equal. */
struct family {
	GArray *lines[SIDES];
};

static void destroy_family(void *data)
{
	struct family *family = data;

	for (int side = 0; side < SIDES; side++)
		g_array_unref(family->lines[side]);
	g_free(family);
}

/* "parse (main.js:12)" becomes "parse (main.js)". Free it with g_free(). */
static char *take_line(const char *label, u32 *line)
{
	char *bare = g_strdelimit(g_strdup(label), ";", ':');
	char *colon = strrchr(bare, ':');
	size_t digits = colon ? strspn(colon + 1, G_CSET_DIGITS) : 0;

	*line = 0;
	if (digits && digits < 10 && colon[1] != '0' &&
	    !strcmp(colon + 1 + digits, ")")) {
		*line = strtoul(colon + 1, NULL, 10);
		memcpy(colon, ")", sizeof(")"));
	}
	return bare;
}

/* How many of @lines are at most @line. */
static size_t rank(const GArray *lines, u32 line)
{
	return COUNT_UP_TO(lines->len, i, g_array_index(lines, u32, i), line);
}

static void add_member(GHashTable *families, enum side side, const char *label)
{
	u32 line;
	g_autofree char *bare = take_line(label, &line);
	struct family *family = g_hash_table_lookup(families, bare);
	size_t at;

	if (!family) {
		family = g_new(struct family, 1);
		for (int i = 0; i < SIDES; i++)
			family->lines[i] =
				g_array_new(FALSE, FALSE, sizeof(u32));
		g_hash_table_insert(families, g_steal_pointer(&bare), family);
	}
	at = rank(family->lines[side], line);
	if (!at || g_array_index(family->lines[side], u32, at - 1) != line)
		g_array_insert_val(family->lines[side], at, line);
}

static const struct function *rename_function(struct copy *copy,
					      const struct function *function)
{
	struct comparing *comparing =
		container_of(copy, struct comparing, copy);
	u32 line;
	g_autofree char *bare = take_line(function->label, &line);
	const struct family *family =
		g_hash_table_lookup(comparing->families, bare);
	const GArray *old = family->lines[SIDE_OLD],
		     *new = family->lines[SIDE_NEW];
	g_autofree char *whole = NULL;

	if (comparing->side == SIDE_OLD && old->len == new->len)
		line = g_array_index(new, u32, rank(old, line) - 1);
	if (line && MAX(old->len, new->len) > 1)
		whole = g_strdup_printf("%.*s:%u)", (int)strlen(bare) - 1, bare,
					line);
	return profile_function(copy->to,
				(struct function){ whole ?: bare, "", "" });
}

static void add_side(struct copy *copy, const struct profile *profile,
		     const char *name)
{
	struct profile *to = copy->to;
	struct trace key = { profile_add_thread(
		to, (struct thread){ .name = name, .process_name = "" }) };

	for (guint i = 0; i < profile->traces.by_id->len; i++) {
		const struct trace *trace = profile->traces.by_id->pdata[i];
		const char *root = profile->whole_machine ?
					   trace->thread->process_name :
					   NULL;

		if (trace->event != profile->event)
			continue;
		key.event = to->event;
		key.stack = copy_stack(copy, trace->stack, root);
		profile_add_sample(to, (struct sample){
					       0, trace->count, trace->weight,
					       profile_trace(to, key) });
	}
}

struct profile *compare_profiles(const struct profile *const profiles[SIDES],
				 const char *const names[SIDES],
				 enum comparison comparison)
{
	g_autoptr(GHashTable) families =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
				      destroy_family);
	struct comparing comparing = { .families = families };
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
			add_member(families, side,
				   ((struct function *)functions->pdata[i])
					   ->label);
	}
	for (int side = 0; side < SIDES; side++) {
		comparing.side = side;
		add_side(&comparing.copy, profiles[side], names[side]);
	}
	copy_exit(&comparing.copy);
	return both;
}
