/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PROFILE_LISTING_H
#define JITPROF_PROFILE_LISTING_H

#include "profile/profile.h"

/*
 * The machine code of one compilation or one native function, with its samples. The frames need not be
 * in the profile that the samples are from. name/listings/ makes listings.
 */

struct listed_instruction {
	u64 addr; /* in the process or, for a file, the one that its symbols use */
	const char *text;
	const char *target; /* the names of what it calls or jumps to, or NULL */
	u64 self; /* the samples at it */
	u64 below; /* those in what it has called, or in the kernel on its behalf */
	struct inlined place; /* whose frame may be NULL */
};

struct listing {
	const struct frame *frame; /* of the code as a whole */
	const char *file; /* that native code is in; or NULL */
	u32 pid; /* for generated code */
	u64 load_time; /* or 0 if it is not known */
	u64 addr;
	u64 size;
	u64 self;
	u64 below;
	bool only_inlines; /* the function that was asked for is inlined into this one */
	const char *why_empty; /* or NULL */
	GArray *instructions;
};

#endif
