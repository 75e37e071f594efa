// SPDX-License-Identifier: GPL-2.0-only

#include "base/search.h"
#include "symbols/sieve.h"

/* A gap reaches from just after one offset up to and including the next. */
struct gap {
	u64 end;
	/* The least and the greatest start that has been noted in the gap */
	u64 first;
	u64 last;
};

static struct gap gap_up_to(u64 end)
{
	return (struct gap){ end, UINT64_MAX, 0 };
}

void sieve_init(struct sieve *sieve, const GArray *offsets, u64 extra)
{
	const u64 *all = (const void *)offsets->data;
	size_t before = COUNT_UP_TO(offsets->len, i, all[i], extra);
	struct gap gap;

	*sieve = (struct sieve){ g_array_new(FALSE, FALSE, sizeof(gap)) };
	for (guint i = 0; i <= offsets->len; i++) {
		gap = gap_up_to(i < offsets->len ? all[i] : UINT64_MAX);
		g_array_append_val(sieve->gaps, gap);
	}
	gap = gap_up_to(extra);
	g_array_insert_val(sieve->gaps, before, gap);
}

void sieve_exit(struct sieve *sieve)
{
	g_array_unref(sieve->gaps);
}

static struct gap *gap_of(struct sieve *sieve, u64 start)
{
	struct gap *gaps = (void *)sieve->gaps->data, *gap = gaps + sieve->last;

	if (start > gap->end || (sieve->last && start <= gap[-1].end))
		sieve->last = start ? COUNT_UP_TO(sieve->gaps->len, i,
						  gaps[i].end, start - 1) :
				      0;
	return gaps + sieve->last;
}

bool sieve_note(struct sieve *sieve, u64 start)
{
	struct gap *gap = gap_of(sieve, start);

	gap->first = MIN(gap->first, start);
	gap->last = MAX(gap->last, start);
	return start == gap->first || start == gap->last;
}

bool sieve_keeps(struct sieve *sieve, u64 start)
{
	const struct gap *gap = gap_of(sieve, start);

	return start == gap->first || start == gap->last;
}
