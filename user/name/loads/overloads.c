// SPDX-License-Identifier: GPL-2.0-only

#include "name/loads/overloads.h"
#include "runtime/runtime.h"

/* Sets the code's number, if it has one. */
static bool find_number(struct jit_code *jit)
{
	if (jit->code.is_settled)
		return jit->overload;
	for_each_runtime(runtime) {
		if (runtime->naming.find_overload &&
		    runtime->naming.find_overload(jit->code.name,
						  jit->code.name_size,
						  &jit->overload))
			return true;
	}
	if (jit->origin == ORIGIN_REPORT)
		jit->overload =
			((const struct journal_report *)jit->source)->overload;
	return jit->overload;
}

/* @namesakes has an array of struct jit_code for each module and function. */
static void gather(GHashTable *namesakes, const struct spans *spans)
{
	for (guint i = 0; i < spans->all->len; i++) {
		const struct span *span = spans->all->pdata[i];
		struct jit_code *jit = (struct jit_code *)span->value;
		g_autofree char *text = NULL, *key = NULL;
		struct jit_name name;

		if (!jit->code.name_size || !find_number(jit))
			continue;
		text = g_strndup(jit->code.name, jit->code.name_size);
		name = jit_name_parse(text, "");
		key = g_strconcat(name.function, "\n", name.module, NULL);
		if (!g_hash_table_contains(namesakes, key))
			g_hash_table_insert(namesakes, g_strdup(key),
					    g_ptr_array_new());
		g_ptr_array_add(g_hash_table_lookup(namesakes, key), jit);
	}
}

static void mark(void *key, void *value, void *context)
{
	const GPtrArray *namesakes = value;
	struct jit_code **codes = (struct jit_code **)namesakes->pdata;
	bool differ = false;

	for (guint i = 1; i < namesakes->len; i++)
		differ |= codes[i]->overload != codes[0]->overload;
	for (guint i = 0; i < namesakes->len; i++)
		codes[i]->shows_overload |= differ;
}

void overloads_mark(struct codemap *map)
{
	g_autoptr(GHashTable) namesakes =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
				      (GDestroyNotify)g_ptr_array_unref);

	for (guint i = 0; i < map->spaces.values->len; i++) {
		const struct space *space = map->spaces.values->pdata[i];

		gather(namesakes, &space->code);
		gather(namesakes, &space->listed);
		g_hash_table_foreach(namesakes, mark, NULL);
		g_hash_table_remove_all(namesakes);
	}
}
