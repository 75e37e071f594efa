/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PROFILE_HEAT_H
#define JITPROF_PROFILE_HEAT_H

#include "profile/profile.h"

/*
 * Finds a profile's hottest functions or source lines, by adding up their self and total amounts.
 */

/* The amount that was spent in a function, or in one of its lines. */
struct heat {
	const struct function *function;
	u32 line;
	/* The file of @line if that is not the function's file, and otherwise NULL */
	const char *file;
	const struct thread *thread; /* or NULL, for all threads */
	u64 self;
	u64 total; /* includes callees; a recursion counts once */
	/* Some of the amount is from frames that may belong to another line or function */
	bool is_approximate;
	const struct trace *last_added;
};

struct heat_options {
	bool by_weight;
	bool by_line;
	bool per_thread;
};

/* Returns an array of struct heat for the profile's event, with the largest @self first. */
GPtrArray *heat_measure(const struct profile *profile,
			struct heat_options options);

#endif
