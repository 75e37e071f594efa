// SPDX-License-Identifier: GPL-2.0-only
/*
 * Two profiles as one. Functions are matched by their labels, which are all that
 * collapsed stacks have. An edit above a function changes the line in its label,
 * so the line is left out where no namesake in either profile needs it.
 */

#include "profile/compare.h"
#include "profile/copy.h"

struct comparing {
	struct copy copy;
	GHashTable *ambiguous; /* labels without their lines */
};

/* "parse (main.js:12)" becomes "parse (main.js)". Free it with g_free(). */
static char *drop_line(const char *label)
{
	const char *colon = strrchr(label, ':');
	size_t digits = colon ? strspn(colon + 1, G_CSET_DIGITS) : 0;

	if (!digits || strcmp(colon + 1 + digits, ")") != 0)
		return g_strdup(label);
	return g_strdup_printf("%.*s)", (int)(colon - label), label);
}

static void find_ambiguous(GHashTable *ambiguous, const struct profile *profile)
{
	g_autoptr(GHashTable) labels =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	const GPtrArray *functions = profile->functions.by_id;

	for (guint i = 0; i < functions->len; i++) {
		const struct function *function = functions->pdata[i];
		char *bare = drop_line(function->label);
		const char *other = g_hash_table_lookup(labels, bare);

		if (other && strcmp(other, function->label) != 0)
			g_hash_table_add(ambiguous, bare);
		else
			g_hash_table_insert(labels, bare,
					    (void *)function->label);
	}
}

static const struct function *rename_function(struct copy *copy,
					      const struct function *function)
{
	struct comparing *comparing =
		container_of(copy, struct comparing, copy);
	g_autofree char *bare = drop_line(function->label);
	bool needs_line = g_hash_table_contains(comparing->ambiguous, bare);

	return profile_function(copy->to,
				(struct function){
					needs_line ? function->label : bare, "",
					"" });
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
	g_autoptr(GHashTable) ambiguous =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	struct comparing comparing = { .ambiguous = ambiguous };
	struct profile *both = profile_create();

	both->comparison = comparison;
	both->period =
		MIN(profiles[SIDE_OLD]->period, profiles[SIDE_NEW]->period);
	copy_init(&comparing.copy, both);
	comparing.copy.rename = rename_function;
	for (int side = 0; side < SIDES; side++)
		find_ambiguous(ambiguous, profiles[side]);
	for (int side = 0; side < SIDES; side++)
		add_side(&comparing.copy, profiles[side], names[side]);
	copy_exit(&comparing.copy);
	return both;
}
