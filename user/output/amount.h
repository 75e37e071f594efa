/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_AMOUNT_H
#define JITPROF_OUTPUT_AMOUNT_H

#include "base/text.h"
#include "output/output.h"

/*
 * Formats the amounts in tables, which are counts of samples or sums of weights. Time is shown in
 * milliseconds.
 */

static inline bool amount_is_time(const struct profile *profile,
				  const struct output_options *options)
{
	return output_by_weight(options, profile->event) &&
	       profile->event->is_time;
}

static inline const char *amount_unit(const struct profile *profile,
				      const struct output_options *options)
{
	if (amount_is_time(profile, options))
		return "ms";
	return output_by_weight(options, profile->event) && profile->period ?
		       event_unit(profile->event) :
		       "samples";
}

static inline struct text_number amount_text(
	const struct profile *profile, const struct output_options *options,
	u64 amount)
{
	return text_count(amount_is_time(profile, options) ?
				  (amount + 500000) / 1000000 :
				  amount);
}

#endif
