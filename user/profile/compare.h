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

/*
 * Returns a profile with a thread for each side, named by @names. @remove_serials removes the parts
 * of a label that differ from run to run.
 */
struct profile *compare_profiles(const struct profile *const profiles[SIDES],
				 const char *const names[SIDES],
				 enum comparison comparison,
				 void (*remove_serials)(char *label));

#endif
