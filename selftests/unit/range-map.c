// SPDX-License-Identifier: GPL-2.0-only

#include "base/range-map.h"
#include "unit.h"

#define ADDRESSES 96
#define MAPS 3

struct entry {
	u64 start;
	u64 end;
	u64 offset;
	int id; /* of the insertion, from 1 */
};

/* How many entries exist, in all maps together. */
static int references;

static void acquire(void *entry)
{
	references++;
}

static void release(void *entry)
{
	references--;
}

static void trim_start(void *entry, u64 size)
{
	((struct entry *)entry)->offset += size;
}

static const struct range_ops ops = { sizeof(struct entry), acquire, release,
				      trim_start };
static const struct range_ops plain_ops = { sizeof(struct entry) };

static void expect_entries(const struct range_map *map, const char *wanted)
{
	g_autoptr(GString) text = g_string_new(NULL);
	const struct entry *entry;

	range_map_for_each(map, entry)
		g_string_append_printf(text, "%llu-%llu+%llu ", entry->start,
				       entry->end, entry->offset);
	ck_assert_str_eq(text->str, wanted);
}

UNIT_TEST(a_new_range_cuts_or_replaces_older_ones)
{
	struct range_map map;

	range_map_init(&map, &ops);
	range_map_insert(&map, &(struct entry){ 10, 50, 100 });
	range_map_insert(&map, &(struct entry){ 20, 30 });
	expect_entries(&map, "10-20+100 20-30+0 30-50+120 ");
	range_map_insert(&map, &(struct entry){ 15, 35 });
	expect_entries(&map, "10-15+100 15-35+0 35-50+125 ");
	range_map_replace(&map, &(struct entry){ 15, 36, 7 });
	expect_entries(&map, "10-15+100 15-36+7 ");
	range_map_clear(&map);
	expect_entries(&map, "");
}

UNIT_TEST(ranges_reach_both_ends_of_the_address_space)
{
	struct range_map map;

	range_map_init(&map, &plain_ops);
	range_map_insert(&map, &(struct entry){ 0, UINT64_MAX });
	range_map_insert(&map, &(struct entry){ 5, 5 });
	range_map_replace(&map, &(struct entry){ UINT64_MAX - 1, 3 });
	ck_assert_uint_eq(range_map_count(&map), 1);
	ck_assert_ptr_null(range_map_find(&map, UINT64_MAX));
	ck_assert_ptr_nonnull(range_map_find(&map, 0));
	ck_assert_ptr_nonnull(range_map_find(&map, UINT64_MAX - 1));
	ck_assert_ptr_null(range_map_find(&map, UINT64_MAX));
	range_map_clear(&map);
}

UNIT_TEST(a_copy_of_a_map_duplicates_nothing_until_one_changes)
{
	struct range_map parent, child;

	references = 1;
	range_map_init(&parent, &ops);
	range_map_init(&child, &ops);
	range_map_insert(&parent, &(struct entry){ 10, 20 });
	range_map_copy(&child, &parent);
	range_map_remove(&child, 20);
	ck_assert_int_eq(references, 1);
	range_map_remove(&parent, 10);
	expect_entries(&parent, "");
	expect_entries(&child, "10-20+0 ");
	range_map_clear(&parent);
	range_map_clear(&child);
	ck_assert_int_eq(references, 0);
}

/* The naive model has a cell for each address. An id of 0 means no entry. */
struct model {
	struct {
		int id;
		u64 offset;
	} cells[ADDRESSES];
};

/* Returns the run of equal ids around @addr, which is one entry or one gap. */
static struct range run_at(const struct model *model, u64 addr)
{
	struct range run = { addr, addr + 1 };
	int id = model->cells[addr].id;

	while (run.start && model->cells[run.start - 1].id == id)
		run.start--;
	while (run.end < ADDRESSES && model->cells[run.end].id == id)
		run.end++;
	return run;
}

static void model_fill(struct model *model, struct entry entry)
{
	for (u64 addr = entry.start; addr < entry.end; addr++) {
		model->cells[addr].id = entry.id;
		model->cells[addr].offset = addr - entry.start;
	}
}

static void model_remove(struct model *model, u64 addr)
{
	struct range run = run_at(model, addr);

	model_fill(model, (struct entry){ run.start, run.end });
}

static bool is_entry_at(const struct entry *entry, const struct model *model,
			u64 addr)
{
	struct range run;

	if (addr == ADDRESSES || !model->cells[addr].id)
		return !entry;
	run = run_at(model, addr);
	return entry && entry->start == run.start && entry->end == run.end &&
	       entry->id == model->cells[addr].id &&
	       entry->offset == model->cells[run.start].offset;
}

static bool agrees(const struct range_map *map, const struct model *model,
		   u64 width)
{
	size_t count = 0;

	for (u64 addr = 0; addr < ADDRESSES; addr++) {
		u64 end = MIN(addr + width, ADDRESSES), first = addr;

		while (first < end && !model->cells[first].id)
			first++;
		if (!is_entry_at(range_map_find(map, addr), model, addr) ||
		    !is_entry_at(range_map_first_in(map, addr, end), model,
				 first < end ? first : ADDRESSES))
			return false;
		count += model->cells[addr].id &&
			 run_at(model, addr).start == addr;
	}
	return range_map_count(map) == count;
}

static void change_at_random(GRand *rand, struct range_map *maps,
			     struct model *models, int id)
{
	int i = g_rand_int_range(rand, 0, MAPS);
	int other = g_rand_int_range(rand, 0, MAPS);
	int action = g_rand_int_range(rand, 0, 100);
	u64 start = g_rand_int_range(rand, 0, ADDRESSES);
	u64 size = g_rand_int_range(rand, 1, id % 8 ? 6 : 40);
	struct entry entry = { start, MIN(start + size, ADDRESSES), 0, id };

	if (action < 60) {
		references++;
		range_map_insert(&maps[i], &entry);
		model_fill(&models[i], entry);
	} else if (action < 80) {
		references++;
		range_map_replace(&maps[i], &entry);
		model_remove(&models[i], entry.start);
		model_remove(&models[i], entry.end - 1);
		model_fill(&models[i], entry);
	} else if (action < 90) {
		range_map_remove(&maps[i], start);
		model_remove(&models[i], start);
	} else if (action < 99) {
		range_map_copy(&maps[i], &maps[other]);
		models[i] = models[other];
	} else {
		range_map_clear(&maps[i]);
		models[i] = (struct model){ 0 };
	}
}

UNIT_TEST(range_maps_agree_with_a_naive_model)
{
	g_autoptr(GRand) rand = g_rand_new_with_seed(1);
	struct model models[MAPS] = { 0 };
	struct range_map maps[MAPS];

	references = 0;
	for (int i = 0; i < MAPS; i++)
		range_map_init(&maps[i], &ops);
	for (int step = 1; step <= 5000; step++) {
		change_at_random(rand, maps, models, step);
		for (int i = 0; i < MAPS; i++)
			ck_assert_msg(agrees(&maps[i], &models[i], step % 7),
				      "map %d is wrong after step %d", i, step);
	}
	for (int i = 0; i < MAPS; i++)
		range_map_clear(&maps[i]);
	ck_assert_int_eq(references, 0);
}
