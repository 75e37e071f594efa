/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_BASE_RANGE_MAP_H
#define JITPROF_BASE_RANGE_MAP_H

#include "base/types.h"

/*
 * A map from ranges of addresses to what lies there, such as a process's
 * mappings or its generated code. No two entries overlap: a new entry cuts or
 * replaces the older ones. Adding and finding an entry take logarithmic time.
 *
 * An entry is a struct of the caller's, which begins with the same two members
 * as struct range. The map stores a copy. A pointer to an entry is valid until
 * the map next changes. Only one thread may use a map and its copies at a time.
 */

struct range {
	u64 start;
	u64 end; /* the first address after the range */
};

/* Describes a map's entries. Each of the functions may be NULL. */
struct range_ops {
	size_t entry_size;
	/* The map has duplicated an entry, to split it or to stop sharing it. */
	void (*acquire)(void *entry);
	/* The map is about to free an entry. */
	void (*release)(void *entry);
	/* The entry's start has risen by @size, so a file offset must rise too. */
	void (*trim_start)(void *entry, u64 size);
};

struct range_map {
	const struct range_ops *ops;
	struct range_tree *tree; /* may be shared with copies; or NULL */
};

void range_map_init(struct range_map *map, const struct range_ops *ops);
/* Frees all that the map holds. The map is then empty, and may be used again. */
void range_map_clear(struct range_map *map);
/*
 * Makes the initialized map @to equal to @from, in constant time, as a fork
 * needs. The maps share their entries until one of the maps changes.
 */
void range_map_copy(struct range_map *to, const struct range_map *from);

/*
 * Adds @entry as mmap() would: the parts of older entries that lie outside
 * @entry stay. The map takes over the references that @entry holds. An entry
 * that has no addresses is not added, and its references stay the caller's.
 */
void range_map_insert(struct range_map *map, const void *entry);
/* The same, but an older entry that overlaps @entry is removed whole. */
void range_map_replace(struct range_map *map, const void *entry);
/* Removes the whole of the entry that contains @addr, if there is one. */
void range_map_remove(struct range_map *map, u64 addr);

/* Returns the entry that contains @addr, or NULL. */
const void *range_map_find(const struct range_map *map, u64 addr);
/* Returns the lowest entry that overlaps @start to @end, or NULL. */
const void *range_map_first_in(const struct range_map *map, u64 start, u64 end);
size_t range_map_count(const struct range_map *map);

/* Visits the entries that overlap @from to @to, the lowest first. */
#define range_map_for_each_in(map, entry, from, to)                \
	for ((entry) = range_map_first_in(map, from, to); (entry); \
	     (entry) = range_map_first_in(map, (entry)->end, to))

#define range_map_for_each(map, entry) \
	range_map_for_each_in(map, entry, 0, UINT64_MAX)

#endif /* JITPROF_BASE_RANGE_MAP_H */
