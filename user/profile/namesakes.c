// SPDX-License-Identifier: GPL-2.0-only
/*
 * Functions of the same name would get the same label in two cases: if they are on the same line,
 * as in a minified script, and if their files have the same base name, such as a/index.js and
 * b/index.js.
 */

#include "profile/namesakes.h"

/* Returns the last @count components of @path, or the whole path if it has no more. */
static const char *last_parts(const char *path, u32 count)
{
	const char *start = path + strlen(path);

	while (start > path && (start[-1] != '/' || --count))
		start--;
	return start;
}

/* The key omits the line, so that an edit changes only the line number in a label. */
static char *key_of(const struct function *function, u32 parts)
{
	return g_strconcat(function->name, "\n",
			   last_parts(function->file, parts), NULL);
}

/*
 * Labels each function that the last @parts components of its path tell from its namesakes, and
 * removes it from @functions. The functions that remain need more components.
 */
static void label_some(struct profile *profile, GPtrArray *functions, u32 parts)
{
	g_autoptr(GHashTable) files =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	guint kept = 0;

	for (guint i = 0; i < functions->len; i++) {
		const struct function *function = functions->pdata[i];
		char *key = key_of(function, parts);
		const char *file = g_hash_table_lookup(files, key);

		g_hash_table_insert(files, key,
				    (void *)(!file || file == function->file ?
						     function->file :
						     "several"));
	}
	for (guint i = 0; i < functions->len; i++) {
		struct function *function = functions->pdata[i];
		g_autofree char *key = key_of(function, parts);

		if (g_hash_table_lookup(files, key) != function->file &&
		    last_parts(function->file, parts) != function->file)
			functions->pdata[kept++] = function;
		else if (parts > 1)
			function->label =
				profile_label(profile, function,
					      last_parts(function->file,
							 parts));
	}
	g_ptr_array_set_size(functions, (gint)kept);
}

static guint hash_name(const void *key)
{
	const struct function *function = key;

	return g_direct_hash(function->name) +
	       31 * g_direct_hash(function->module);
}

static gboolean same_name(const void *left, const void *right)
{
	const struct function *a = left, *b = right;

	return a->name == b->name && a->module == b->module;
}

static guint hash_line(const void *key)
{
	return hash_name(key) + ((const struct function *)key)->line;
}

static gboolean same_line(const void *left, const void *right)
{
	const struct function *a = left, *b = right;

	return a->name == b->name && a->file == b->file && a->line == b->line;
}

/*
 * Returns the member of @set that equals @function. If there is none, adds @function and returns
 * NULL.
 */
static struct function *add_unless_known(GHashTable *set,
					 struct function *function)
{
	struct function *first = g_hash_table_lookup(set, function);

	if (!first)
		g_hash_table_add(set, function);
	return first;
}

static void label_with_column(struct profile *profile,
			      struct function *function)
{
	if (function->shares_line || !function->column)
		return;
	function->shares_line = true;
	function->label = profile_label(profile, function, function->module);
}

static void find_neighbours(struct profile *profile)
{
	g_autoptr(GHashTable) by_name = g_hash_table_new(hash_name, same_name);
	g_autoptr(GHashTable) by_line = g_hash_table_new(hash_line, same_line);

	for (guint i = 0; i < profile->functions.by_id->len; i++) {
		struct function *function = profile->functions.by_id->pdata[i],
				*first;

		if (!function->line)
			continue;
		first = add_unless_known(by_name, function);
		if (first) {
			first->shares_module = true;
			function->shares_module = true;
		}
		first = add_unless_known(by_line, function);
		if (first) {
			label_with_column(profile, first);
			label_with_column(profile, function);
		}
	}
}

/* Adds to each label the column, if needed, and as much of the path as makes the label unique. */
void namesakes_tell_apart(struct profile *profile)
{
	g_autoptr(GPtrArray) functions = g_ptr_array_new();

	find_neighbours(profile);
	for (guint i = 0; i < profile->functions.by_id->len; i++) {
		struct function *function = profile->functions.by_id->pdata[i];

		if ((function->line || function->is_local) &&
		    !strchr(function->module, '/'))
			g_ptr_array_add(functions, function);
	}
	for (u32 parts = 1; functions->len; parts++)
		label_some(profile, functions, parts);
}
