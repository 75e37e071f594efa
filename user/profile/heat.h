/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PROFILE_HEAT_H
#define JITPROF_PROFILE_HEAT_H

#include "profile/groups.h"

/*
 * Finds a profile's hottest functions or source lines, by adding up their self and total amounts.
 *
 * A leaf that is a state or a class, such as "[sleeping]", says nothing of where the time went. Its
 * self amount therefore goes to a heat for the state together with its place in the program.
 */

/* The amount that was spent in a function, or in one of its lines. */
struct heat {
	const struct function *function; /* NULL if there is a @stand_in */
	const char *stand_in; /* see profile/own.h */
	const struct function *state; /* or NULL */
	u32 line;
	/* The file of @line if that is not the function's file, and otherwise NULL */
	const char *file;
	const struct thread *thread; /* the first of its group */
	u64 self;
	u64 total; /* includes callees; a recursion counts once */
	/* Some of the amount is from frames that may belong to another line or function */
	bool is_approximate;
	bool is_idle_helper; /* as in struct own_part */
	const struct trace *last_added;
};

struct heat_options {
	bool by_weight;
	bool by_line;
	bool sorts_by_total;
	/* Charge each sample to its place in the program, and to nothing else. */
	bool places_only;
	struct grouping grouping;
};

/* Returns an array of struct heat for the profile's event, with the hottest first and idle helpers last. */
GPtrArray *heat_measure(const struct profile *profile,
			struct heat_options options);

#define HEAT_STATE_SEPARATOR "  "

/* Returns the label of the heat's function or stand-in, and its state. Free it with g_free(). */
char *heat_label(const struct heat *heat);

#endif
