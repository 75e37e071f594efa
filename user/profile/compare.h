/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PROFILE_COMPARE_H
#define JITPROF_PROFILE_COMPARE_H

#include "profile/profile.h"

/*
 * Merges an old and a new profile into one, in which corresponding functions are the same object.
 * "jitprof-read diff" shows that profile.
 */

/* The ids of a comparison's threads. */
enum side {
	SIDE_OLD,
	SIDE_NEW,
	SIDES
};

/* Both functions change a label in place. */
struct label_ops {
	/* Removes the parts that differ from run to run. */
	void (*remove_serials)(char *label);
	/* Removes the parts that some recordings lack. */
	void (*shorten)(char *label);
};

/* The stacks of one profile with a function whose partner in the other profile is a guess */
struct guesses {
	u64 weight;
	u64 all; /* the weight of all its stacks */
	const char *example; /* such a function's label, or NULL */
};

/* Returns a profile with a thread for each side, named by @names. */
struct profile *compare_profiles(const struct profile *const profiles[SIDES],
				 const char *const names[SIDES],
				 enum comparison comparison,
				 struct label_ops ops,
				 struct guesses ret[SIDES]);

#endif
