// SPDX-License-Identifier: GPL-2.0-only

#include "base/clock.h"
#include "profile/address-map.h"
#include "unit.h"

#define SPACES 2
#define ADDRESSES 16
#define TIMES 32
#define REGIONS 12

/* What each address was in at each time, and whether the map has been told so. */
struct fact {
	const struct region *region;
	bool is_recorded;
};

/* Files and code that overlap each other at random. */
static void add_regions(struct address_map *map, GRand *rand)
{
	static const struct code code;

	for (int i = 0; i < REGIONS; i++) {
		int start = g_rand_int_range(rand, 0, ADDRESSES);

		address_map_add_region(
			map,
			&(struct region){
				start,
				g_rand_int_range(rand, start, ADDRESSES) + 1,
				i % 2 ? &code : NULL });
	}
}

static void invent_facts(const struct address_map *map, GRand *rand, u64 addr,
			 struct fact *facts)
{
	const struct region *region = NULL;

	for (int time = 0; time < TIMES; time++) {
		if (!time || !g_rand_int_range(rand, 0, 4))
			region = map->regions->pdata[g_rand_int_range(rand, 0,
								      REGIONS)];
		if (region && (addr < region->start || addr >= region->end))
			region = NULL;
		facts[time] = (struct fact){ region };
	}
}

/* Tells the map of some stretch of time during which @addr stayed in one region. */
static void record_window(struct address_map *map, GRand *rand, u32 space,
			  u64 addr, struct fact *facts)
{
	u64 from = g_rand_int_range(rand, 0, TIMES), until = from;

	do
		facts[until++].is_recorded = true;
	while (until < TIMES && facts[until].region == facts[from].region &&
	       g_rand_int_range(rand, 0, 4));
	address_map_set(map, space, addr, from,
			until == TIMES ? TIME_NEVER : until,
			facts[from].region);
}

static void check_facts(const struct address_map *map, u32 space, u64 addr,
			const struct fact *facts)
{
	for (u64 time = 0; time < TIMES; time++) {
		if (facts[time].is_recorded &&
		    address_map_find(map, space, addr, time) !=
			    facts[time].region)
			ck_abort_msg("wrong at address %llu, time %llu", addr,
				     time);
	}
}

UNIT_TEST(address_map_returns_what_was_recorded_in_any_order)
{
	for (guint32 seed = 0; seed < 100; seed++) {
		g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
		struct address_map *map = address_map_create();
		struct fact facts[SPACES * ADDRESSES][TIMES];

		add_regions(map, rand);
		for (int i = 0; i < SPACES * ADDRESSES; i++)
			invent_facts(map, rand, i / SPACES, facts[i]);
		for (guint32 step = 0; step < 10 * seed; step++) {
			int i = g_rand_int_range(rand, 0, SPACES * ADDRESSES);

			record_window(map, rand, i % SPACES, i / SPACES,
				      facts[i]);
		}
		for (int i = 0; i < SPACES * ADDRESSES; i++)
			check_facts(map, i % SPACES, i / SPACES, facts[i]);
		address_map_unref(map);
	}
}
