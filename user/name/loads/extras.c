// SPDX-License-Identifier: GPL-2.0-only

#include "journal/record.h"
#include "name/loads/extras.h"

static guint hash_extras(const void *key)
{
	const struct extras_record *record = key;

	return g_int64_hash(&record->load_time) + record->load_index;
}

static gboolean same_extras(const void *left, const void *right)
{
	const struct extras_record *a = left, *b = right;

	return a->record.type == b->record.type &&
	       a->load_time == b->load_time && a->load_index == b->load_index;
}

void extras_index(struct codemap *map, const struct code_file *file)
{
	struct cursor rest = file->bytes;
	const struct jitprof_record *record;

	map->extras = map->extras ?: g_hash_table_new(hash_extras, same_extras);
	while ((record = record_take(&rest))) {
		if (record->size >= sizeof(struct extras_record))
			g_hash_table_add(map->extras, (void *)record);
	}
}

const struct extras_record *extras_find(const struct codemap *map,
					enum extras_type type, u64 load_time,
					u64 load_index)
{
	struct extras_record key = { { type }, load_time, load_index };

	return map->extras ? g_hash_table_lookup(map->extras, &key) : NULL;
}
