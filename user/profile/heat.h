/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PROFILE_HEAT_H
#define JITPROF_PROFILE_HEAT_H

#include "profile/profile.h"

/* What was spent in a function, or in one of its lines. */
struct heat {
	const struct function *function;
	u32 line;
	/* Of @line, if that is not the function's; or else NULL */
	const char *file;
	const struct thread *thread; /* or NULL, for all */
	u64 self;
	u64 total; /* with what it calls; a recursion counts once */
	const struct trace *last_added;
};

struct heat_options {
	bool by_weight;
	bool by_line;
	bool per_thread;
};

/* Returns the heats of the profile's event, by falling @self. */
GPtrArray *heat_measure(const struct profile *profile,
			struct heat_options options);

#endif
