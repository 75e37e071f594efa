// SPDX-License-Identifier: GPL-2.0-only

#include "name/event-methods.h"
#include "runtime/jit-name.h"

void event_methods_init(struct event_methods *methods,
			struct recording *recording)
{
	*methods = (struct event_methods){
		recording, .frames = g_hash_table_new(g_str_hash, g_str_equal)
	};
}

void event_methods_exit(struct event_methods *methods)
{
	g_clear_pointer(&methods->files, g_hash_table_unref);
	g_hash_table_unref(methods->frames);
}

/* The methods of a class share a file. In their names, the class comes before a semicolon. */
static char *class_of(const char *name, size_t size)
{
	const char *end = memchr(name, ';', size);

	return g_strndup(name, end ? (size_t)(end - name) : size);
}

static void note_file(GHashTable *files, const char *name, size_t size,
		      const char *file)
{
	if (!*file)
		return;
	g_hash_table_insert(files, g_strndup(name, size), (void *)file);
	g_hash_table_insert(files, class_of(name, size), (void *)file);
}

static GHashTable *index_files(const GPtrArray *codes)
{
	GHashTable *files =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

	for (guint i = 0; i < codes->len; i++) {
		const struct jit_code *jit = codes->pdata[i];
		const struct jitprof_tree *tree = jit->code.tree;

		note_file(files, jit->code.name, jit->code.name_size,
			  jit->file);
		for (u32 j = 1; tree && j < tree->nr_functions; j++) {
			const struct jitprof_function *function =
				&tree->functions[j];

			if (!g_hash_table_contains(files, function->name))
				note_file(files, function->name,
					  strlen(function->name),
					  function->file);
		}
	}
	return files;
}

const char *event_methods_file(struct event_methods *methods, const char *name)
{
	g_autofree char *class = class_of(name, strlen(name));

	if (!methods->files)
		methods->files = index_files(methods->recording->codemap.codes);
	return g_hash_table_lookup(methods->files, name)	  ?:
		       g_hash_table_lookup(methods->files, class) ?:
								    "";
}

const struct frame *event_methods_frame(struct event_methods *methods,
					const char *name)
{
	struct frame *frame = g_hash_table_lookup(methods->frames, name);
	struct profile *profile = methods->recording->profile;
	struct arena *arena = &methods->recording->kept_samples;
	g_autofree char *text = NULL;
	struct function *function;
	struct jit_name parts;

	if (frame)
		return frame;

	text = g_strdup(*name ? name : NAME_UNKNOWN);
	parts = jit_name_parse(text, event_methods_file(methods, name));
	function = arena_alloc(arena, sizeof(*function));
	*function =
		(struct function){ profile_text(profile, parts.function ?: ""),
				   profile_text(profile, parts.module ?: ""),
				   "", .is_member = parts.is_member };
	function->label = profile_label(profile, function, function->module);
	frame = arena_alloc(arena, sizeof(*frame));
	*frame = (struct frame){
		function, .tier = "",
		.signature = profile_text(profile, parts.signature ?: "")
	};
	g_hash_table_insert(methods->frames, (void *)name, frame);
	return frame;
}
