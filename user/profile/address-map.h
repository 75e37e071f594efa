/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PROFILE_ADDRESS_MAP_H
#define JITPROF_PROFILE_ADDRESS_MAP_H

#include <glib.h>

#include "base/code.h"

/*
 * What naming found at the addresses of a profile's samples: which generated code or
 * mapped file an address was in at a time, and how the kernel was laid out. Formats that
 * store addresses instead of names, such as perf.data, need this.
 *
 * The map answers only for the addresses and times that samples have. Its code and its
 * strings belong to the input, and the strings have not been cleaned.
 */

struct build_id {
	u8 bytes[20];
	u32 size;
};

/* Generated code at one address, or one mapping of a file. */
struct region {
	u64 start;
	u64 end;
	const struct code *code; /* or NULL, for a file */
	/* @code as its load has it, before any source map was applied */
	const struct code *loaded;
	bool is_32_bit;

	/* Only for a file */
	bool is_unread; /* the file could not be opened */
	const char *path;
	u32 image; /* its number in the recording */
	u64 offset; /* of @start in the file */
	struct build_id build_id; /* its size is 0 if it is unknown */
};

struct kernel_range {
	u64 start;
	u64 size;
	const char *name;
};

struct kernel_layout {
	GArray *texts; /* of struct kernel_range: the modules and, with no name, the kernel */
	GArray *symbols; /* of struct kernel_range: the functions that samples hit */
	bool has_build_id;
	struct build_id build_id;
};

struct address_map {
	struct kernel_layout kernel;
	GPtrArray *regions;
	GPtrArray *spaces; /* by id; NULL for an address space without samples */
};

struct address_map *address_map_create(void);
struct address_map *address_map_ref(struct address_map *map);
void address_map_unref(struct address_map *map);

/* Returns the map's own copy of @region. */
const struct region *address_map_add_region(struct address_map *map,
					    const struct region *region);
/*
 * Records that @addr was in @region, or in none if that is NULL, from the time @from to
 * just before @until. Calls may come in any order, but must not contradict each other.
 */
void address_map_set(struct address_map *map, u32 space_id, u64 addr, u64 from,
		     u64 until, const struct region *region);
/* Returns the region that was recorded for @addr at @time, which may be NULL. */
const struct region *address_map_find(const struct address_map *map,
				      u32 space_id, u64 addr, u64 time);

#endif
