// SPDX-License-Identifier: GPL-2.0-only

#include "base/search.h"
#include "name/codemap/saved.h"
#include "series/lean/catalog.h"

static const struct function *function_of(const void *jit)
{
	return ((const struct jit_code *)jit)->frame->function;
}

static guint hash_family(const void *jit)
{
	return g_direct_hash(function_of(jit)->name) +
	       31 * g_direct_hash(function_of(jit)->module);
}

static gboolean same_family(const void *a, const void *b)
{
	return function_of(a)->name == function_of(b)->name &&
	       function_of(a)->module == function_of(b)->module;
}

/* Code without a frame has no function in the profile, and is a family by itself. */
static void find_families(struct catalog *catalog, const GPtrArray *codes)
{
	g_autoptr(GHashTable) firsts =
		g_hash_table_new(hash_family, same_family);

	for (guint i = 0; i < codes->len; i++) {
		struct jit_code *jit = codes->pdata[i];
		const struct jit_code *first =
			jit->frame ? g_hash_table_lookup(firsts, jit) : jit;

		if (!first)
			g_hash_table_add(firsts, jit);
		catalog->entries[i].family = first ? first->number : i;
	}
}

static void add_ranges(struct catalog *catalog, GArray *ranges,
		       const GPtrArray *spans)
{
	u32 origins = 0;

	for (guint i = 0; i < spans->len; i++) {
		const struct span *span = spans->pdata[i];
		const struct jit_code *jit = span->value;
		struct catalog_range range = { span->start, jit->code.size,
					       jit->number };

		if (!saved_takes(jit))
			continue;
		g_array_append_val(ranges, range);
		catalog->entries[jit->number].is_needed |=
			!(origins & 1U << jit->origin);
		origins |= 1U << jit->origin;
	}
}

static void need_recent_code(struct catalog *catalog,
			     const struct profile *profile)
{
	for (guint i = 0; i < profile->code_events->len; i++) {
		const struct code_event *event =
			&g_array_index(profile->code_events, struct code_event,
				       i);
		const struct jit_code *jit =
			container_of(event->code, struct jit_code, code);

		catalog->entries[jit->number].is_needed |= event->time >=
							   profile->start_time;
	}
}

void catalog_init(struct catalog *catalog, const struct recording *recording)
{
	GArray *ranges =
		g_array_new(FALSE, FALSE, sizeof(struct catalog_range));
	const struct codemap *map = &recording->codemap;

	catalog->nr_entries = map->codes->len;
	catalog->entries = g_new0(struct catalog_entry, map->codes->len);
	find_families(catalog, map->codes);
	need_recent_code(catalog, recording->profile);
	for (guint i = 0; i < map->spaces.values->len; i++) {
		const struct space *space = map->spaces.values->pdata[i];

		add_ranges(catalog, ranges, space->code.all);
		add_ranges(catalog, ranges, space->listed.all);
	}
	catalog->nr_ranges = ranges->len;
	catalog->ranges = (void *)g_array_free(ranges, FALSE);
}

void catalog_exit(struct catalog *catalog)
{
	g_free(catalog->entries);
	g_free(catalog->ranges);
}

static bool covers_any(const struct catalog_range *range, const GArray *sorted)
{
	const u64 *addresses = (const void *)sorted->data;
	size_t below_end = COUNT_UP_TO(sorted->len, i, addresses[i],
				       range->start + range->size - 1);

	return below_end && addresses[below_end - 1] >= range->start;
}

bool catalog_choose(const struct catalog *catalog, const GArray *addresses,
		    bool *chosen)
{
	const struct catalog_entry *entries = catalog->entries;
	bool *families = g_new0(bool, catalog->nr_entries);
	bool has_more = false;

	for (u32 i = 0; i < catalog->nr_entries; i++)
		families[entries[i].family] |= entries[i].is_needed;
	for (u32 i = 0; i < catalog->nr_ranges; i++) {
		const struct catalog_range *range = &catalog->ranges[i];

		if (covers_any(range, addresses))
			families[entries[range->entry].family] = true;
	}
	for (u32 i = 0; i < catalog->nr_entries; i++) {
		has_more |= families[entries[i].family] && !chosen[i];
		chosen[i] |= families[entries[i].family];
	}
	g_free(families);
	return has_more;
}
