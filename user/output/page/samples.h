/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_PAGE_SAMPLES_H
#define JITPROF_OUTPUT_PAGE_SAMPLES_H

#include "profile/profile.h"

/* The page's table of samples. */

/* The page's times are microseconds since the recording began. */
static inline s64 page_time(const struct profile *profile, u64 time)
{
	return (s64)(time - profile->start_time + profile->skipped) / 1000;
}

/*
 * A page has no room for the time of each of millions of samples. Returns the step, in
 * microseconds, to a multiple of which their times are rounded down, or 0 if the times are exact.
 */
u64 page_time_step(const struct profile *profile);

/* @step is what page_time_step() has returned. */
void page_put_samples(GString *out, const struct profile *profile, u64 step);

#endif
