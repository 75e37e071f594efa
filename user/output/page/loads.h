/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_PAGE_LOADS_H
#define JITPROF_OUTPUT_PAGE_LOADS_H

#include "profile/profile.h"

/* Decides which loads of code are recompilations, for the page's timeline. */

struct load {
	const struct code_event *event;
	/* A first load and its recompilations share a number that no other load has. */
	u32 subject;
	bool recompiles;
};

/* Returns an array of the loads within the profile's time. Moves are left out. */
GArray *loads_classify(const struct profile *profile);

#endif
