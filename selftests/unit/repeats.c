// SPDX-License-Identifier: GPL-2.0-only
/* The cache of named samples. */

#include "base/clock.h"
#include "journal/record.h"
#include "name/samples/repeats.h"
#include "unit.h"

#define DEPTH 1000
/* Their copies take 80 MB, which is more than the cache keeps. */
#define SAMPLES 10000

static void count_repeats(void *total, const struct cached_sample *cached)
{
	*(u64 *)total += cached->repeats * cached->sample->ips[0];
}

UNIT_TEST(no_repeat_goes_uncounted_when_the_cache_is_emptied)
{
	size_t size =
		sizeof(struct jitprof_sample_record) + DEPTH * sizeof(u64);
	g_autofree struct jitprof_sample_record *sample = g_malloc0(size);
	u64 total = 0, found = 0;
	struct repeats *repeats =
		repeats_create(SAMPLES, count_repeats, &total);

	sample->record.size = size;
	sample->nr_user = DEPTH;
	for (u64 i = 1; i <= SAMPLES; i++) {
		sample->ips[0] = i;
		repeats_add(repeats, i,
			    (struct cached_sample){
				    repeats_copy(repeats, sample),
				    .until = TIME_NEVER });
		found += !!repeats_find(repeats, i, sample);
	}
	ck_assert_uint_eq(found, SAMPLES);
	sample->ips[0] = 1;
	ck_assert(!repeats_find(repeats, 1, sample));
	repeats_destroy(repeats);
	ck_assert_uint_eq(total, (u64)SAMPLES * (SAMPLES + 1) / 2);
}
