/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PROFILE_SELECT_H
#define JITPROF_PROFILE_SELECT_H

#include "profile/profile.h"

/*
 * Makes a smaller profile from the samples that match an event, a range of time and patterns for
 * frames.
 */

/* Nanoseconds after a recording's start or, if negative, before its end. */
struct time_range {
	s64 from;
	s64 until;
};

#define TIME_RANGE_ALL ((struct time_range){ 0, INT64_MAX })

/* Which samples of a profile to keep. */
struct selection {
	const char *event; /* or NULL, for all */
	/* Of GRegex; if there are any patterns, one of them must match a frame */
	GPtrArray *include;
	GPtrArray *exclude; /* no pattern may match a frame */
	bool per_thread; /* a thread's label is one of the frames */
	struct time_range range;
};

/* Gives @range as times of @profile. An end that is the profile's own is left open. */
void time_range_resolve(struct time_range range, const struct profile *profile,
			u64 *from, u64 *until);

void selection_init(struct selection *selection);
void selection_exit(struct selection *selection);
bool selection_is_all(const struct selection *selection);

/*
 * Returns a new profile, or NULL after fail(). Its code events point to the same code as those of
 * @profile.
 */
struct profile *selection_apply(const struct selection *selection,
				const struct profile *profile);

#endif
