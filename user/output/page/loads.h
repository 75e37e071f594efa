/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_PAGE_LOADS_H
#define JITPROF_OUTPUT_PAGE_LOADS_H

#include "profile/profile.h"

struct load {
	const struct code_event *event;
	/* A first load and its recompilations have the same number, and no other load has. */
	u32 subject;
	bool recompiles;
};

/* Returns an array of the loads within the profile's time. A move is no load. */
GArray *loads_classify(const struct profile *profile);

#endif
