// SPDX-License-Identifier: GPL-2.0-only

#include "name/loads/source-files.h"
#include "runtime/jit-name.h"

static const char *file_as_given(const struct code *code)
{
	if (code->tree)
		return code->tree->functions->file;
	return code->nr_lines ? code->lines->file : "";
}

/*
 * Returns a key for the code's function, or NULL if the code's name includes its file. Free the key
 * with g_free().
 */
static char *function_key(const struct jit_code *jit)
{
	g_autofree char *text = g_strndup(jit->code.name, jit->code.name_size);
	struct jit_name name = jit_name_parse(text, "");

	return name.file ? NULL :
			   g_strjoin("\n", name.function, name.module, NULL);
}

/* A function name that occurs in several files gets the file "". */
static void note_file(GHashTable *files, const struct jit_code *jit)
{
	char *key = function_key(jit);
	const char *known = key ? g_hash_table_lookup(files, key) : NULL;

	if (key)
		g_hash_table_insert(files, key,
				    (void *)(known && strcmp(known,
							     jit->file) != 0 ?
						     "" :
						     jit->file));
}

void source_files_settle(struct codemap *map)
{
	g_autoptr(GHashTable) files =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (guint i = 0; i < map->codes->len; i++) {
		struct jit_code *jit = map->codes->pdata[i];

		if (!jit->code.is_settled)
			jit->file = file_as_given(&jit->code);
		if (*jit->file)
			note_file(files, jit);
	}

	for (guint i = 0; g_hash_table_size(files) && i < map->codes->len;
	     i++) {
		struct jit_code *jit = map->codes->pdata[i];
		g_autofree char *key = *jit->file || jit->code.is_settled ?
					       NULL :
					       function_key(jit);

		if (key)
			jit->file = g_hash_table_lookup(files, key) ?: "";
	}
}
