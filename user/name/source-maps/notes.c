// SPDX-License-Identifier: GPL-2.0-only

#include "base/search.h"
#include "base/text.h"
#include "name/source-maps/notes.h"

#define NOTES_MAX 3
/* Many packages name a map that they do not ship. One gets a note only if it runs in 1 of so many samples. */
#define PACKAGES "/node_modules/"
#define HOT_PACKAGE 20

/* The scripts of one name, in all processes */
struct faulty {
	const struct script *script;
	u64 samples; /* that have one of its functions */
	u64 innermost; /* in which no function of any other script is above that */
	const struct trace *counted;
};

static void count(GHashTable *by_file, const struct trace *trace)
{
	bool is_innermost = true;

	for (u32 i = 0; i < trace->stack->depth; i++) {
		const struct function *function =
			trace->stack->frames[i]->function;
		struct faulty *faulty =
			g_hash_table_lookup(by_file, function->file);

		if (faulty && faulty->counted != trace) {
			faulty->counted = trace;
			faulty->samples += trace->count;
			faulty->innermost += is_innermost * trace->count;
		}
		is_innermost &= function->layer < LAYER_LANGUAGE;
	}
}

static int compare_heat(const void *left, const void *right)
{
	const struct faulty *a = left, *b = right;

	return COMPARE(b->innermost, a->innermost)     ?:
		       COMPARE(b->samples, a->samples) ?:
		       strcmp(a->script->name, b->script->name);
}

/* Where part of a map is used, the script's top level is still below all samples. */
static bool deserves_warning(const struct faulty *faulty, u64 total)
{
	u64 samples = faulty->script->map ? faulty->innermost : faulty->samples;

	return samples * ALARMING >= total;
}

static bool deserves_note(const struct faulty *faulty, u64 total)
{
	return faulty->samples && (!strstr(faulty->script->name, PACKAGES) ||
				   faulty->innermost * HOT_PACKAGE >= total);
}

static void add_notes(GHashTable *by_file, u64 total, struct quality *quality)
{
	GPtrArray *remarks = quality->remarks;
	g_autoptr(GList) sorted =
		g_list_sort(g_hash_table_get_values(by_file), compare_heat);
	u32 notes = 0;

	for (const GList *each = sorted; each; each = each->next) {
		const struct faulty *faulty = each->data;

		if (!deserves_note(faulty, total) || ++notes > NOTES_MAX)
			continue;
		g_ptr_array_add(
			remarks,
			g_strdup_printf(
				"%s keeps %s generated names and lines, as %sits source map was not used: %s",
				faulty->script->name,
				faulty->script->map ? "some" : "its",
				faulty->script->map ? "part of " : "",
				faulty->script->fault));
		if (deserves_warning(faulty, total))
			g_ptr_array_add(quality->unmapped_scripts,
					remarks->pdata[remarks->len - 1]);
	}
	if (notes > NOTES_MAX)
		g_ptr_array_add(
			remarks,
			g_strdup_printf(
				"the source map%s of %s more script%s could not be used either",
				PLURAL(notes - NOTES_MAX),
				COUNT(notes - NOTES_MAX),
				PLURAL(notes - NOTES_MAX)));
}

void source_maps_add_notes(const struct source_maps *all,
			   struct profile *profile, struct quality *quality)
{
	g_autoptr(GHashTable) by_file =
		g_hash_table_new_full(NULL, NULL, NULL, g_free);
	const GPtrArray *traces = profile->traces.by_id;

	for (guint i = 0; i < all->settled->len; i++) {
		struct faulty faulty = { all->settled->pdata[i] };
		const char *name = faulty.script->name;

		if (faulty.script->fault)
			g_hash_table_insert(
				by_file,
				(void *)profile_string(profile, name,
						       strlen(name)),
				g_memdup2(&faulty, sizeof(faulty)));
	}
	for (guint i = 0; g_hash_table_size(by_file) && i < traces->len; i++)
		count(by_file, traces->pdata[i]);
	add_notes(by_file, profile->total, quality);
}
