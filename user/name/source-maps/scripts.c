// SPDX-License-Identifier: GPL-2.0-only

#include "base/clock.h"
#include "base/text.h"
#include "format/source-map/url.h"
#include "journal/record.h"
#include "name/source-maps/answers.h"
#include "runtime/jit-name.h"

/* The start of a process is known only to a tick of the clock, and a runtime takes longer to start. */
#define START_SLACK (10 * NSEC_PER_MSEC)

#define NOT_LOADED \
	"the file is not the text that the process loaded: it has changed since, or was translated as it was loaded"

static void destroy_script(void *data)
{
	struct script *script = data;

	g_clear_pointer(&script->functions, g_array_unref);
	g_free(script);
}

static void destroy_home(void *data)
{
	struct space_scripts *home = data;

	g_hash_table_unref(home->by_name);
	g_free(home);
}

static void destroy_map(void *data)
{
	struct script_map *map = data;

	g_clear_pointer(&map->answers, g_hash_table_unref);
	g_free(map);
}

static struct space_scripts *home_of(struct source_maps *all, u32 pid, u64 time)
{
	struct space *space = codemap_space(all->codemap, pid, time);
	struct space_scripts *home = g_hash_table_lookup(all->spaces, space);

	if (!home) {
		home = g_new(struct space_scripts, 1);
		*home = (struct space_scripts){
			all, space,
			.by_name = g_hash_table_new_full(g_str_hash,
							 g_str_equal, NULL,
							 destroy_script)
		};
		g_hash_table_insert(all->spaces, space, home);
	}
	return home;
}

static struct script *script_of(struct space_scripts *home, const char *name)
{
	struct script *script = g_hash_table_lookup(home->by_name, name);

	if (!script) {
		script = g_new(struct script, 1);
		*script = (struct script){
			g_string_chunk_insert_const(home->all->texts, name),
			home
		};
		g_hash_table_insert(home->by_name, (void *)script->name,
				    script);
	}
	return script;
}

static struct script_map *map_of(struct source_maps *all, u32 id)
{
	struct script_map *map =
		g_hash_table_lookup(all->maps, GUINT_TO_POINTER(id));

	if (!map) {
		map = g_new(struct script_map, 1);
		*map = (struct script_map){ id };
		g_hash_table_insert(all->maps, GUINT_TO_POINTER(id), map);
	}
	return map;
}

static void apply_seen(struct source_maps *all,
		       const struct journal_script *seen)
{
	struct script *script =
		script_of(home_of(all, seen->pid, seen->record.time),
			  seen->name);

	script->has_versions |= script->seen &&
				(script->seen->length != seen->length ||
				 script->seen->checksum != seen->checksum);
	script->names_map |= !!(seen->flags & JOURNAL_SCRIPT_NAMES_MAP);
	script->seen = seen;
}

static void mark_settled(struct script *script)
{
	if (!script->is_settled)
		g_ptr_array_add(script->home->all->settled, script);
	script->is_settled = true;
}

static void apply_saved(struct source_maps *all,
			const struct journal_script_map *saved)
{
	struct script *script =
		script_of(home_of(all, saved->pid, saved->record.time),
			  saved->texts);
	const char *fault = record_next_text(saved->texts);

	mark_settled(script);
	script->map = saved->map ? map_of(all, saved->map) : NULL;
	script->fault = *fault ? fault : NULL;
}

static void apply(struct source_maps *all, const struct jitprof_record *record)
{
	const struct journal_mapped_place *place = (const void *)record;

	if (record->type == JOURNAL_SCRIPT)
		apply_seen(all, (const void *)record);
	else if (record->type == JOURNAL_SCRIPT_MAP)
		apply_saved(all, (const void *)record);
	else if (record->type == JOURNAL_MAPPED_PLACE)
		answers_add_saved(map_of(all, place->map), place);
}

static void for_each_code(struct space_scripts *home,
			  void (*visit)(struct space_scripts *home,
					struct jit_code *jit))
{
	const struct space *space = home->space;
	const GPtrArray *all[] = { space->code.all, space->listed.all,
				   space->sighted.all };

	for (size_t kind = 0; kind < ARRAY_SIZE(all); kind++) {
		for (guint i = 0; i < all[kind]->len; i++) {
			const struct span *span = all[kind]->pdata[i];

			if (span->value)
				visit(home, (struct jit_code *)span->value);
		}
	}
}

static void give_scripts(struct space_scripts *home, struct jit_code *jit)
{
	jit->scripts = home;
}

struct source_maps *source_maps_create(struct codemap *codemap,
				       const struct journal *journal)
{
	struct source_maps *all = g_new(struct source_maps, 1);
	const struct jitprof_record *record;
	struct space_scripts *home;
	GHashTableIter iter;

	*all = (struct source_maps){
		codemap,
		journal->script_owners,
		g_hash_table_new_full(NULL, NULL, NULL, destroy_home),
		g_hash_table_new_full(NULL, NULL, NULL, destroy_map),
		g_hash_table_new(NULL, NULL),
		g_ptr_array_new(),
		g_string_chunk_new(4096),
		.saves_answers = true,
	};
	journal_for_each_other(journal, record)
		apply(all, record);
	for (guint i = 0; all->owners && i < all->owners->all->len; i++) {
		const struct script_owner *owner =
			&g_array_index(all->owners->all, struct script_owner,
				       i);

		home_of(all, owner->pid, owner->since)->owner = owner;
	}

	g_hash_table_iter_init(&iter, all->spaces);
	while (g_hash_table_iter_next(&iter, NULL, (void **)&home))
		for_each_code(home, give_scripts);
	return all;
}

void source_maps_destroy(struct source_maps *all)
{
	g_hash_table_unref(all->spaces);
	g_hash_table_unref(all->maps);
	g_hash_table_unref(all->maps_by_file);
	g_ptr_array_unref(all->settled);
	g_string_chunk_free(all->texts);
	g_free(all);
}

void source_maps_end_samples(struct source_maps *all)
{
	all->has_named_samples = true;
	all->saves_answers = false;
}

/* The script's top level, and the functions that the runtime makes for a class, may be anywhere. */
static void note_function(struct space_scripts *home, struct jit_code *jit)
{
	g_autofree char *text = g_strndup(jit->code.name, jit->code.name_size);
	struct jit_name name = jit_name_parse(text, "");
	struct text_place place = { name.line, name.column };
	struct script *script;

	if (!name.is_in_script || !name.column || *name.function == '<' ||
	    (name.line == 1 && name.column == 1))
		return;
	script = script_of(home, name.file);
	if (!script->functions)
		script->functions = g_array_new(FALSE, FALSE, sizeof(place));
	g_array_append_val(script->functions, place);
}

static bool has_all_functions(struct script *script,
			      const struct script_text *text)
{
	if (!script->home->has_functions)
		for_each_code(script->home, note_function);
	script->home->has_functions = true;

	for (guint i = 0; script->functions && i < script->functions->len;
	     i++) {
		struct text_place at =
			g_array_index(script->functions, struct text_place, i);

		if (!places_may_have_function(text,
					      answers_place(text, script->name,
							    at.line,
							    at.column)))
			return false;
	}
	return true;
}

/* Returns why @file may not be the script that the process ran, or NULL. */
static const char *find_change(struct script *script,
			       const struct script_file *file)
{
	const struct script_text *text = &file->mapped.text;

	if (script->has_versions)
		return "the process loaded several texts under that name";
	if (script->seen && (script->seen->length != text->length ||
			     script->seen->checksum != file->checksum))
		return NOT_LOADED;
	if (!script->seen &&
	    file->changed > script->home->owner->started + START_SLACK)
		return "the file has changed since the process started, so it may not be the text that was loaded";
	return file->names_map && !has_all_functions(script, text) ?
		       NOT_LOADED :
		       NULL;
}

static struct script_map *map_of_file(struct source_maps *all,
				      const struct script_file *file)
{
	struct script_map *map = g_hash_table_lookup(all->maps_by_file, file);

	if (!map) {
		map = map_of(all, g_hash_table_size(all->maps) + 1);
		map->mapped = &file->mapped;
		g_hash_table_insert(all->maps_by_file, (void *)file, map);
	}
	return map;
}

static const char *tell_of_disowned(struct source_maps *all,
				    const struct source_map *map)
{
	g_autofree char *fault = g_strdup_printf(
		"the map's names are not on the lines that it points to in %s of its sources%s%s",
		COUNT(map->nr_disowned), map->most_disowned ? ", such as " : "",
		map->most_disowned ?: "");

	return g_string_chunk_insert_const(all->texts, fault);
}

/* A script that is not known to name a map has no fault, whatever has become of its file. */
static void read_files(struct script *script)
{
	g_autofree char *path = url_path_of_script(script->name);
	struct space_scripts *home = script->home;
	const struct script_file *file;

	if (!path) {
		script->fault = script->names_map ?
					"it was not loaded from a file" :
					NULL;
		return;
	}
	file = script_file_get(home->all->owners, home->owner->root, path);
	if (!script->names_map && !file->names_map)
		return;
	script->fault = (file->was_read ? find_change(script, file) : NULL) ?:
				file->fault;
	if (script->fault || !file->names_map)
		return;
	script->map = map_of_file(home->all, file);
	if (file->mapped.map->nr_disowned)
		script->fault = tell_of_disowned(home->all, file->mapped.map);
}

static void settle(struct script *script)
{
	if (script->seen && !script->names_map)
		return;
	if (script->home->owner)
		read_files(script);
	else if (script->names_map)
		script->fault =
			"maps are read when a recording is closed, and that did not happen for this process";
}

struct script_map *source_maps_find(struct space_scripts *home,
				    const char *name)
{
	struct script *script = script_of(home, name);

	if (!script->is_settled && !home->all->has_named_samples) {
		mark_settled(script);
		settle(script);
	}
	return script->map;
}

void source_maps_save_scripts(const struct source_maps *all, GPtrArray *records)
{
	for (guint i = 0; i < all->settled->len; i++) {
		const struct script *script = all->settled->pdata[i];
		const struct script_owner *owner = script->home->owner;
		struct journal_script_map head;

		if (!owner ||
		    (!script->map && !script->fault && !script->names_map))
			continue;
		head = (struct journal_script_map){
			RECORD_HEAD(head, JOURNAL_SCRIPT_MAP, owner->since),
			owner->pid, script->map ? script->map->id : 0
		};
		g_ptr_array_add(records,
				record_with_texts(&head, sizeof(head),
						  (const char *[]){
							  script->name,
							  script->fault ?: "",
							  NULL }));
	}
}
