/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PROFILE_COMPARE_H
#define JITPROF_PROFILE_COMPARE_H

#include "profile/profile.h"

/* The ids of a comparison's threads. */
enum side {
	SIDE_OLD,
	SIDE_NEW,
	SIDES
};

/*
 * @names become those of the two threads. @remove_serials takes out of a label what differs from
 * run to run.
 */
struct profile *compare_profiles(const struct profile *const profiles[SIDES],
				 const char *const names[SIDES],
				 enum comparison comparison,
				 void (*remove_serials)(char *label));

#endif
