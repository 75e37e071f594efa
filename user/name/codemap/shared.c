// SPDX-License-Identifier: GPL-2.0-only

#include <string.h>

#include "base/clock.h"
#include "name/codemap/shared.h"

/* The kernel gives shared anonymous memory these paths. */
bool mapping_is_shared(const struct span *mapping)
{
	const struct journal_mmap *map = mapping->value;

	return map->image == JOURNAL_IMAGE_NONE &&
	       (!strcmp(map->path, "/dev/zero (deleted)") ||
		g_str_has_prefix(map->path, "/SYSV"));
}

static u64 inode_of(const struct span *mapping)
{
	return ((const struct journal_mmap *)mapping->value)->inode;
}

/* A child reports the mapping again whenever it changes the protection. */
struct space *shared_code_owner(struct space *space, u64 addr, u64 time)
{
	const struct span *first = NULL;
	struct space *owner = space;

	if (!space->parent)
		return space;

	for (; space; time = space->born, space = space->parent) {
		struct window ignored = { 0, TIME_NEVER };
		const struct span *mapping =
			spans_find(&space->mappings, addr, time, &ignored);

		if (!mapping)
			continue;
		if (!mapping_is_shared(mapping) ||
		    (first && inode_of(mapping) != inode_of(first)))
			break;
		first = mapping;
		owner = space;
	}
	return owner;
}
