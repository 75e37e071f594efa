// SPDX-License-Identifier: GPL-2.0-only

#include "output/page/samples.h"
#include "base/pack.h"

/* Up to this many samples, a page has the time of each. */
#define EXACT_MAX (1U << 20)
/* In microseconds. Steps are this times a power of two, and so include a second. */
#define STEP_MIN 15625
#define STEPS_MIN 16
/* What the merged rows may cost in all. One row costs one, and takes about a byte of the page. */
#define COST_MAX 3000000
/* The cost of a row whose weight does not follow from its count */
#define COST_OF_UNEVEN_ROW 3

u64 page_time_step(const struct profile *profile)
{
	u64 length = (profile->end_time - profile->start_time) / 1000;
	/* costs[n] is that of the rows which the nth step needs, and the next larger step does not */
	u64 costs[65] = { 0 }, cost = 0, *last;
	int level = 64;

	if (profile->samples->len <= EXACT_MAX || !profile->period ||
	    profile->comparison)
		return 0;

	last = g_new(u64, profile->traces.by_id->len);
	memset(last, 0xff, sizeof(*last) * profile->traces.by_id->len);
	profile_for_each_sample(profile, sample) {
		const struct trace *trace = sample->trace;
		u64 step = page_time(profile, sample->time) / STEP_MIN;

		if (step != last[trace->id])
			costs[g_bit_storage(step ^ last[trace->id]) - 1] +=
				trace->event->is_uneven ? COST_OF_UNEVEN_ROW :
							  1;
		last[trace->id] = step;
	}
	g_free(last);

	for (; level; level--) {
		cost += costs[level - 1];
		if (cost > COST_MAX &&
		    (length / STEP_MIN >> MIN(level, 63)) >= STEPS_MIN)
			break;
	}
	return (u64)STEP_MIN << level;
}

/*
 * Writes one column at a time, with weights and times as differences, because that compresses best.
 */
void page_put_samples(GString *out, const struct profile *profile)
{
	s64 last_time = 0;
	u64 last_weight = 0;

	pack_number(out, profile->samples->len);
	profile_for_each_sample(profile, sample) {
		pack_number(out, sample->trace->id);
	}
	profile_for_each_sample(profile, sample)
		pack_number(out, sample->count);
	profile_for_each_sample(profile, sample) {
		pack_signed(out, (s64)(sample->weight - last_weight));
		last_weight = sample->weight;
	}
	profile_for_each_sample(profile, sample) {
		pack_signed(out, page_time(profile, sample->time) - last_time);
		last_time = page_time(profile, sample->time);
	}
}
