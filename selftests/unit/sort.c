// SPDX-License-Identifier: GPL-2.0-only

#include "base/sort.h"
#include "base/search.h"
#include "unit.h"

struct item {
	int key;
	int origin;
};

static int compare_keys(const void *a, const void *b)
{
	return COMPARE(((const struct item *)a)->key,
		       ((const struct item *)b)->key);
}

/* From sorted to random, with many ties. */
UNIT_TEST(sorting_agrees_with_a_stable_sort)
{
	for (int seed = 0; seed < 600; seed++) {
		g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
		g_autoptr(GArray) ours =
			g_array_new(FALSE, FALSE, sizeof(struct item));
		g_autoptr(GArray) theirs = NULL;

		for (int i = 0; i < seed / 3; i++) {
			struct item item = { i / 4, i };

			if (g_rand_int_range(rand, 0, 10) < seed % 11)
				item.key = g_rand_int_range(rand, 0, 50);
			g_array_append_val(ours, item);
		}
		theirs = g_array_copy(ours);
		sort_array(ours, compare_keys);
		g_array_sort(theirs, compare_keys);
		if (ours->len)
			ck_assert_mem_eq(ours->data, theirs->data,
					 ours->len * sizeof(struct item));
	}
}
