// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>

#include "base/range-map.h"

struct range_tree {
	GTree *entries; /* a set */
	const struct range_ops *ops;
	unsigned int users; /* how many maps share the tree */
	/*
	 * The entry found last, or NULL. Most frames of a stack lie in the same few entries. Lookups
	 * on several threads may change it at once, and any of their values will do.
	 */
	const struct range *recent;
};

/* Ranges that overlap are equal, so a lookup finds an entry by any part of it. */
static int compare_ranges(const void *left, const void *right)
{
	const struct range *a = left, *b = right;

	return a->end <= b->start ? -1 : a->start >= b->end;
}

static void add_entry(struct range_tree *tree, struct range *entry)
{
	g_tree_insert(tree->entries, entry, entry);
}

static struct range *duplicate_entry(const struct range_tree *tree,
				     const struct range *entry)
{
	struct range *copy = g_memdup2(entry, tree->ops->entry_size);

	if (tree->ops->acquire)
		tree->ops->acquire(copy);
	return copy;
}

static gboolean add_duplicate(void *key, void *entry, void *tree)
{
	add_entry(tree, duplicate_entry(tree, entry));
	return FALSE;
}

static gboolean free_entry(void *key, void *entry, void *data)
{
	const struct range_tree *tree = data;

	if (tree->ops->release)
		tree->ops->release(entry);
	g_free(entry);
	return FALSE;
}

static void remove_entry(struct range_tree *tree, struct range *entry)
{
	g_tree_remove(tree->entries, entry);
	free_entry(NULL, entry, tree);
}

static void trim_start(const struct range_tree *tree, struct range *entry,
		       u64 start)
{
	u64 size = start - entry->start;

	entry->start = start;
	if (tree->ops->trim_start)
		tree->ops->trim_start(entry, size);
}

/*
 * Takes the addresses of @hole away from @entry, which overlaps it. An entry
 * that shrinks keeps its rank among the others, so it can stay in the tree.
 */
static void cut_entry(struct range_tree *tree, struct range *entry,
		      const struct range *hole)
{
	bool has_head = entry->start < hole->start;
	bool has_tail = entry->end > hole->end;

	if (has_head && has_tail) {
		struct range *tail = duplicate_entry(tree, entry);

		entry->end = hole->start;
		trim_start(tree, tail, hole->end);
		add_entry(tree, tail);
	} else if (has_head) {
		entry->end = hole->start;
	} else if (has_tail) {
		trim_start(tree, entry, hole->end);
	} else {
		remove_entry(tree, entry);
	}
}

/* Returns the map's tree, ready for a change that no other map will see. */
static struct range_tree *writable_tree(struct range_map *map)
{
	struct range_tree *old = map->tree;

	if (old && old->users == 1) {
		old->recent = NULL;
		return old;
	}
	map->tree = g_new(struct range_tree, 1);
	*map->tree = (struct range_tree){ .entries = g_tree_new(compare_ranges),
					  .ops = map->ops,
					  .users = 1 };
	if (old) {
		g_tree_foreach(old->entries, add_duplicate, map->tree);
		old->users--;
	}
	return map->tree;
}

void range_map_init(struct range_map *map, const struct range_ops *ops)
{
	*map = (struct range_map){ .ops = ops };
}

void range_map_clear(struct range_map *map)
{
	struct range_tree *tree = g_steal_pointer(&map->tree);

	if (!tree || --tree->users)
		return;
	g_tree_foreach(tree->entries, free_entry, tree);
	g_tree_unref(tree->entries);
	g_free(tree);
}

void range_map_copy(struct range_map *to, const struct range_map *from)
{
	struct range_map copy = *from;

	if (copy.tree)
		copy.tree->users++;
	range_map_clear(to);
	*to = copy;
}

static void add(struct range_map *map, const struct range *entry, bool cuts)
{
	struct range_tree *tree;
	struct range *new, *old;

	if (entry->start >= entry->end)
		return;
	new = g_memdup2(entry, map->ops->entry_size);
	tree = writable_tree(map);
	while ((old = g_tree_lookup(tree->entries, new))) {
		if (cuts)
			cut_entry(tree, old, new);
		else
			remove_entry(tree, old);
	}
	add_entry(tree, new);
}

void range_map_insert(struct range_map *map, const void *entry)
{
	add(map, entry, true);
}

void range_map_replace(struct range_map *map, const void *entry)
{
	add(map, entry, false);
}

/* For the highest address the key's end wraps to 0, and so matches no entry. */
static struct range *entry_at(const struct range_tree *tree, u64 addr)
{
	return g_tree_lookup(tree->entries, &(struct range){ addr, addr + 1 });
}

void range_map_remove(struct range_map *map, u64 addr)
{
	struct range_tree *tree;

	if (!range_map_find(map, addr))
		return;
	tree = writable_tree(map);
	remove_entry(tree, entry_at(tree, addr));
}

const void *range_map_find(const struct range_map *map, u64 addr)
{
	struct range_tree *tree = map->tree;
	const struct range *entry;

	if (!tree)
		return NULL;
	entry = __atomic_load_n(&tree->recent, __ATOMIC_RELAXED);
	if (entry && addr - entry->start < entry->end - entry->start)
		return entry;
	entry = entry_at(tree, addr);
	if (entry)
		__atomic_store_n(&tree->recent, entry, __ATOMIC_RELAXED);
	return entry;
}

const void *range_map_first_in(const struct range_map *map, u64 start, u64 end)
{
	const struct range *entry;
	GTreeNode *node;

	if (!map->tree || start >= end)
		return NULL;
	node = g_tree_lower_bound(map->tree->entries,
				  &(struct range){ start, end });
	entry = node ? g_tree_node_key(node) : NULL;
	return entry && entry->start < end ? entry : NULL;
}

size_t range_map_count(const struct range_map *map)
{
	return map->tree ? g_tree_nnodes(map->tree->entries) : 0;
}
