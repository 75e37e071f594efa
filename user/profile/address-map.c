// SPDX-License-Identifier: GPL-2.0-only
/*
 * The map must stay small beside the samples, so it stores nothing for each sample. A
 * file usually has its addresses for a process's whole life, and is one range. Any other
 * address has a timeline of its own, which grows only when the address changes its region.
 */

#include "base/clock.h"
#include "base/range-map.h"
#include "base/search.h"
#include "profile/address-map.h"

struct file_range {
	u64 start;
	u64 end;
	const struct region *region;
};

/* An address is in @region from the time @from until the next change. */
struct change {
	u64 from;
	const struct region *region;
};

struct timeline {
	size_t count;
	struct change changes[]; /* in order of time; the first is at 0 */
};

struct address_space {
	GHashTable *timelines; /* by address */
	struct range_map files; /* for the addresses that have no timeline */
};

static void destroy_space(void *data)
{
	struct address_space *space = data;

	if (!space)
		return;
	g_hash_table_unref(space->timelines);
	range_map_clear(&space->files);
	g_free(space);
}

static void exit_map(void *data)
{
	struct address_map *map = data;

	g_array_unref(map->kernel.texts);
	g_array_unref(map->kernel.symbols);
	g_ptr_array_unref(map->regions);
	g_ptr_array_unref(map->spaces);
}

struct address_map *address_map_create(void)
{
	struct address_map *map = g_rc_box_new0(struct address_map);
	guint size = sizeof(struct kernel_range);

	map->kernel.texts = g_array_new(FALSE, FALSE, size);
	map->kernel.symbols = g_array_new(FALSE, FALSE, size);
	map->regions = g_ptr_array_new_with_free_func(g_free);
	map->spaces = g_ptr_array_new_with_free_func(destroy_space);
	return map;
}

struct address_map *address_map_ref(struct address_map *map)
{
	return g_rc_box_acquire(map);
}

void address_map_unref(struct address_map *map)
{
	g_rc_box_release_full(map, exit_map);
}

const struct region *address_map_add_region(struct address_map *map,
					    const struct region *region)
{
	struct region *copy = g_memdup2(region, sizeof(*region));

	g_ptr_array_add(map->regions, copy);
	return copy;
}

static struct address_space *get_space(struct address_map *map, u32 id)
{
	static const struct range_ops ops = { sizeof(struct file_range) };
	struct address_space *space;

	if (id >= map->spaces->len)
		g_ptr_array_set_size(map->spaces, (int)id + 1);
	if (map->spaces->pdata[id])
		return map->spaces->pdata[id];

	space = g_new(struct address_space, 1);
	space->timelines = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	range_map_init(&space->files, &ops);
	map->spaces->pdata[id] = space;
	return space;
}

static size_t timeline_size(size_t count)
{
	return sizeof(struct timeline) + count * sizeof(struct change);
}

static struct timeline *add_timeline(struct address_space *space, u64 addr,
				     const struct region *region)
{
	struct timeline *timeline = g_malloc(timeline_size(1));

	timeline->count = 1;
	timeline->changes[0] = (struct change){ 0, region };
	g_hash_table_insert(space->timelines, hash_key(addr), timeline);
	return timeline;
}

/* Returns the index of the change that is in effect at @time. */
static size_t change_at(const struct timeline *timeline, u64 time)
{
	const struct change *later = timeline->changes + 1;

	return COUNT_UP_TO(timeline->count - 1, i, later[i].from, time);
}

/* Replaces the changes from index @first up to @end by @added. */
static void splice(struct address_space *space, u64 addr,
		   struct timeline *timeline, size_t first, size_t end,
		   const struct change *added, size_t count)
{
	size_t tail = timeline->count - end;

	g_hash_table_steal(space->timelines, hash_key(addr));
	if (first + count > end)
		timeline = g_realloc(timeline,
				     timeline_size(first + count + tail));
	memmove(timeline->changes + first + count, timeline->changes + end,
		tail * sizeof(*added));
	memcpy(timeline->changes + first, added, count * sizeof(*added));
	timeline->count = first + count + tail;
	g_hash_table_insert(space->timelines, hash_key(addr), timeline);
}

/* Times before @from and from @until on keep their regions, since samples may have those times. */
static void update_timeline(struct address_space *space, u64 addr,
			    struct timeline *timeline, u64 from, u64 until,
			    const struct region *region)
{
	const struct change *changes = timeline->changes;
	size_t first = change_at(timeline, from);
	size_t last = change_at(timeline, until);
	struct change added[2];
	size_t count = 0;

	if (changes[first].region == region &&
	    change_at(timeline, until - 1) == first)
		return;
	if (changes[first].from < from)
		first++;
	if (!first || changes[first - 1].region != region)
		added[count++] = (struct change){ from, region };
	if (until != TIME_NEVER && changes[last].region != region)
		added[count++] = (struct change){ until, changes[last].region };
	splice(space, addr, timeline, first, last + 1, added, count);
}

static bool fits_among_files(const struct address_space *space,
			     const struct region *region)
{
	return region && !region->code &&
	       !range_map_first_in(&space->files, region->start, region->end);
}

void address_map_set(struct address_map *map, u32 space_id, u64 addr, u64 from,
		     u64 until, const struct region *region)
{
	struct address_space *space = get_space(map, space_id);
	struct timeline *timeline =
		g_hash_table_lookup(space->timelines, hash_key(addr));
	const struct file_range *file =
		timeline ? NULL : range_map_find(&space->files, addr);

	if (file && file->region != region)
		timeline = add_timeline(space, addr, file->region);

	if (timeline)
		update_timeline(space, addr, timeline, from, until, region);
	else if (!file && fits_among_files(space, region))
		range_map_insert(&space->files,
				 &(struct file_range){ region->start,
						       region->end, region });
	else if (!file)
		add_timeline(space, addr, region);
}

const struct region *address_map_find(const struct address_map *map,
				      u32 space_id, u64 addr, u64 time)
{
	const struct address_space *space =
		space_id < map->spaces->len ? map->spaces->pdata[space_id] :
					      NULL;
	const struct timeline *timeline;
	const struct file_range *file;

	if (!space)
		return NULL;
	timeline = g_hash_table_lookup(space->timelines, hash_key(addr));
	if (timeline)
		return timeline->changes[change_at(timeline, time)].region;
	file = range_map_find(&space->files, addr);
	return file ? file->region : NULL;
}
