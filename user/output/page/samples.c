// SPDX-License-Identifier: GPL-2.0-only

#include "output/page/samples.h"
#include "base/pack.h"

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
