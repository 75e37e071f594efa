/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PROFILE_SELECT_H
#define JITPROF_PROFILE_SELECT_H

#include "profile/groups.h"

/*
 * Makes a smaller profile from the samples that match an event, a range of time, processes, threads
 * and patterns for frames.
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
	struct grouping grouping; /* its root frames are matched too */
	struct time_range range;
	GArray *pids; /* of u32; or empty, for all */
	GPtrArray *
		threads; /* of GRegex, for a thread's name or its whole tid; or empty, for all */
	bool shows_stand_ins; /* those of profile/own.h, which patterns then match too */
	bool folds; /* the stacks keep only the program's own frames; patterns see all */
};

/* Gives @range as times of @profile. An end that is the profile's own is left open. */
void time_range_resolve(struct time_range range, const struct profile *profile,
			u64 *from, u64 *until);

void selection_init(struct selection *selection);
void selection_exit(struct selection *selection);
bool selection_is_all(const struct selection *selection);
/* Whether @thread matches the patterns for threads. */
bool selection_has_thread(const struct selection *selection,
			  const struct thread *thread);

/*
 * Returns a new profile, or NULL after fail(). Its code events point to the same code as those of
 * @profile.
 */
struct profile *selection_apply(const struct selection *selection,
				const struct profile *profile);

#endif
