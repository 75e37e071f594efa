/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PROFILE_TABLE_H
#define JITPROF_PROFILE_TABLE_H

#include <glib.h>

#include "base/arena.h"

/*
 * Gives each different entry an id, counting from 0. A recording can have millions of entries, and
 * they take about 16 bytes each here, which is a third of what GLib's table and malloc() would add.
 */
struct table {
	GPtrArray *by_id;
	GHashFunc hash;
	GEqualFunc same;
	struct arena copies;
	u32 *slots;
	int bits; /* there are 2 to the power of this many slots */
};

#define TABLE_ABSENT UINT32_MAX

void table_init(struct table *table, GHashFunc hash, GEqualFunc same);
void table_init_for_strings(struct table *table);
void table_exit(struct table *table);

/* Returns the id of the entry that equals @key, or TABLE_ABSENT. */
u32 table_find(const struct table *table, const void *key);
/*
 * Returns the id of the entry that equals @key. If there is none, a copy of @key's @size bytes
 * becomes that entry.
 */
u32 table_add_copy(struct table *table, const void *key, size_t size);
/* The same, but @key itself becomes the entry, and so must last as long as the table. */
u32 table_add(struct table *table, const void *key);

static inline void *table_at(const struct table *table, u32 id)
{
	return table->by_id->pdata[id];
}

static inline guint hash_mix(guint hash, uintptr_t value)
{
	return ((hash + (u64)value) * 0x9e3779b97f4a7c15ULL) >> 32;
}

guint hash_bytes(const void *bytes, size_t size);

#endif /* JITPROF_PROFILE_TABLE_H */
