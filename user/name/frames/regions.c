// SPDX-License-Identifier: GPL-2.0-only

#include "name/frames/regions.h"
#include "name/source-maps/originals.h"
#include "profile/address-map.h"

struct regions {
	struct address_map *map;
	GHashTable *by_span; /* of struct region */
	GHashTable *build_ids; /* of struct journal_build_id, by image */
};

struct regions *regions_create(struct address_map *map)
{
	struct regions *regions = g_new(struct regions, 1);

	*regions = (struct regions){ map, g_hash_table_new(NULL, NULL),
				     g_hash_table_new(NULL, NULL) };
	return regions;
}

void regions_destroy(struct regions *regions)
{
	g_hash_table_unref(regions->build_ids);
	g_hash_table_unref(regions->by_span);
	g_free(regions);
}

static struct build_id build_id_of(const struct journal_build_id *record)
{
	struct build_id id = { .size = MIN(record->size, sizeof(id.bytes)) };

	memcpy(id.bytes, record->id, sizeof(id.bytes));
	return id;
}

static void add_build_id(struct regions *regions,
			 const struct journal_build_id *record)
{
	struct kernel_layout *kernel = &regions->map->kernel;

	g_hash_table_insert(regions->build_ids, GUINT_TO_POINTER(record->image),
			    (void *)record);
	if (record->image == JOURNAL_IMAGE_KERNEL && !kernel->has_build_id) {
		kernel->has_build_id = true;
		kernel->build_id = build_id_of(record);
	}
}

static void add_kernel_range(GArray *ranges, u64 start, u64 size,
			     const char *name)
{
	struct kernel_range range = { start, size, name };

	g_array_append_val(ranges, range);
}

void regions_apply(struct regions *regions, const struct jitprof_record *record)
{
	const struct journal_kernel_text *text = (const void *)record;
	const struct journal_symbol *symbol = (const void *)record;
	struct kernel_layout *kernel = &regions->map->kernel;

	if (record->type == JOURNAL_BUILD_ID)
		add_build_id(regions, (const void *)record);
	else if (record->type == JOURNAL_KERNEL_TEXT)
		add_kernel_range(kernel->texts, text->start, text->size,
				 text->name);
	else if (record->type == JOURNAL_SYMBOL &&
		 symbol->image == JOURNAL_IMAGE_KERNEL)
		add_kernel_range(kernel->symbols, symbol->start, symbol->size,
				 symbol->name);
}

static void describe_file(const struct regions *regions,
			  const struct journal_mmap *mapping,
			  struct region *region)
{
	const struct journal_build_id *id =
		g_hash_table_lookup(regions->build_ids,
				    GUINT_TO_POINTER(mapping->image));

	region->path = mapping->path;
	region->image = mapping->image;
	region->offset = mapping->offset;
	region->is_unread = id && !id->size;
	if (id && id->size)
		region->build_id = build_id_of(id);
}

static const struct region *region_of(struct regions *regions,
				      const struct space *space,
				      const struct span *span, bool is_code)
{
	const struct region *known =
		g_hash_table_lookup(regions->by_span, span);
	struct region region = { span->start, span->end,
				 .is_32_bit = space->is_32_bit };

	if (known)
		return known;
	if (is_code) {
		region.code = original_code(span->value);
		region.loaded = &((const struct jit_code *)span->value)->code;
	} else {
		describe_file(regions, span->value, &region);
	}
	known = address_map_add_region(regions->map, &region);
	g_hash_table_insert(regions->by_span, (void *)span, (void *)known);
	return known;
}

void regions_add(struct regions *regions, const struct space *space, u64 addr,
		 struct window valid, const struct span *span, bool is_code)
{
	address_map_set(regions->map, space->id, addr, valid.from, valid.until,
			span ? region_of(regions, space, span, is_code) : NULL);
}
