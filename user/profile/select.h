/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PROFILE_SELECT_H
#define JITPROF_PROFILE_SELECT_H

#include "profile/profile.h"

/* Which samples of a profile to keep. */
struct selection {
	const char *event; /* or NULL, for all */
	GPtrArray *
		include; /* of GRegex: one must match a frame, if there are any */
	GPtrArray *exclude; /* none may match a frame */
	bool per_thread; /* a thread's label is one of the frames */
	/* Nanoseconds after the start or, if negative, before the end */
	s64 from;
	s64 until;
};

void selection_init(struct selection *selection);
void selection_exit(struct selection *selection);
bool selection_is_all(const struct selection *selection);

/* The new profile's code events point where @profile's do. May fail(). */
struct profile *selection_apply(const struct selection *selection,
				const struct profile *profile);

#endif
