// SPDX-License-Identifier: GPL-2.0-only

#include "base/search.h"
#include "name/codemap/saved.h"
#include "series/lean/catalog.h"

/* Families that share a hash only keep more code than they need. */
static u32 family_of(const struct function *function)
{
	return (g_str_hash(function->name) * 0x9e3779b1U + g_str_hash(function->module)) ?:
		       1;
}

static void find_families(struct catalog *catalog, const GPtrArray *codes)
{
	for (guint i = 0; i < codes->len; i++) {
		const struct jit_code *jit = codes->pdata[i];

		if (jit->frame)
			catalog->entries[i].family =
				family_of(jit->frame->function);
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

/* A function that is sampled only where it was inlined has no code at a sample's address. */
static void add_sampled_families(GHashTable *families,
				 const struct profile *profile)
{
	bool *is_seen = g_new0(bool, profile->functions.by_id->len);

	for (guint i = 0; i < profile->stacks.by_id->len; i++) {
		const struct stack *stack = profile->stacks.by_id->pdata[i];

		for (u32 j = 0; j < stack->depth; j++) {
			const struct function *function =
				stack->frames[j]->function;

			if (!is_seen[function->id])
				g_hash_table_add(families,
						 GUINT_TO_POINTER(
							 family_of(function)));
			is_seen[function->id] = true;
		}
	}
	g_free(is_seen);
}

static void find_hit_code(const struct catalog *catalog,
			  const struct recording *recording, bool *wanted)
{
	g_autoptr(GArray) addresses = namer_addresses(recording->namer);

	for (u32 i = 0; i < catalog->nr_ranges; i++)
		wanted[catalog->ranges[i].entry] |=
			covers_any(&catalog->ranges[i], addresses);
}

bool catalog_choose(const struct catalog *catalog,
		    const struct recording *recording, bool *chosen)
{
	g_autoptr(GHashTable) families = g_hash_table_new(NULL, NULL);
	bool *wanted = g_new0(bool, catalog->nr_entries);
	const struct catalog_entry *entries = catalog->entries;
	bool has_more = false;

	if (recording) {
		find_hit_code(catalog, recording, wanted);
		add_sampled_families(families, recording->profile);
	}
	for (u32 i = 0; i < catalog->nr_entries; i++) {
		wanted[i] |= !!entries[i].is_needed;
		if (wanted[i] && entries[i].family)
			g_hash_table_add(families,
					 GUINT_TO_POINTER(entries[i].family));
	}
	for (u32 i = 0; i < catalog->nr_entries; i++) {
		wanted[i] |= g_hash_table_contains(families,
						   GUINT_TO_POINTER(
							   entries[i].family));
		has_more |= wanted[i] && !chosen[i];
		chosen[i] |= wanted[i];
	}
	g_free(wanted);
	return has_more;
}
