// SPDX-License-Identifier: GPL-2.0-only

#include "base/clock.h"
#include "name/codemap/spans.h"
#include "unit.h"

#define LIMIT 64

static const struct span *by_brute_force(const GPtrArray *all, u64 addr,
					 u64 time)
{
	const struct span *latest = NULL;

	for (guint i = 0; i < all->len; i++) {
		const struct span *span = all->pdata[i];

		if (span->start <= addr && addr < span->end &&
		    span->from <= time &&
		    (!latest || span->from >= latest->from))
			latest = span;
	}
	return latest;
}

static void check_point(struct spans *spans, const GPtrArray *all, u64 addr,
			u64 time)
{
	struct window same = { 0, TIME_NEVER };
	const struct span *found = spans_find(spans, addr, time, &same);

	ck_assert(same.from <= time && time < same.until);
	for (u64 t = same.from; t < MIN(same.until, LIMIT); t++) {
		if (by_brute_force(all, addr, t) != found ||
		    (found && (t < found->until) != (time < found->until)))
			ck_abort_msg("wrong at address %llu, time %llu", addr,
				     t);
	}
}

UNIT_TEST(spans_agree_with_brute_force)
{
	for (guint32 seed = 0; seed < 100; seed++) {
		g_autoptr(GRand) rand = g_rand_new_with_seed(seed);
		g_autoptr(GPtrArray) all = g_ptr_array_new();
		struct spans spans;

		spans_init(&spans);
		for (guint32 i = 0; i < seed; i++) {
			struct span *span =
				spans_add(&spans,
					  g_rand_int_range(rand, 0, LIMIT),
					  g_rand_int_range(rand, 0, LIMIT / 2),
					  g_rand_int_range(rand, 0, LIMIT),
					  NULL);

			if (g_rand_boolean(rand))
				span->until = g_rand_int_range(rand, 0, LIMIT);
			g_ptr_array_add(all, span);
		}
		for (int i = 0; i < 200; i++)
			check_point(&spans, all,
				    g_rand_int_range(rand, 0, 2 * LIMIT),
				    g_rand_int_range(rand, 0, LIMIT));
		spans_exit(&spans);
	}
}
