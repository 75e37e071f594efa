/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_ACTIVITIES_H
#define JITPROF_NAME_ACTIVITIES_H

#include "name/codemap/codemap.h"
#include "runtime/runtime.h"

/* What the runtimes' patterns say of a profile's functions and threads. Each is worked out on demand. */

#define TRAIT_KNOWN (1U << 0)
#define TRAIT_COMPILER (1U << 1)
#define TRAIT_COLLECTOR (1U << 2)
#define TRAIT_HOUSEKEEPING (1U << 3)
#define TRAIT_WAITING (1U << 4)
#define TRAIT_RUNTIMES_OWN (1U << 5)

struct thread_facts {
	bool is_known;
	const struct runtime *runtime; /* of its process, or NULL */
	bool has_all_frames; /* the runtime gives frames to all the program's functions */
	u8 traits;
	const char *
		stand_in; /* for its stacks of no known activity, with @has_all_frames */
};

struct activities {
	struct profile *profile;
	struct codemap *map;
	/* These two are by id. */
	u8 *function_traits;
	struct thread_facts *threads;
	/* By space: the runtime whose entry is in one of its stacks */
	GHashTable *entered;
};

/* The profile must have all its functions and threads, with their labels. */
void activities_init(struct activities *activities, struct profile *profile,
		     struct codemap *map);
void activities_exit(struct activities *activities);

u8 activities_of_function(struct activities *activities,
			  const struct function *function);
const struct thread_facts *activities_of_thread(struct activities *activities,
						const struct thread *thread);
/*
 * Returns the traits of @trace's thread, and of its @depth innermost frames. Of the compiler and the
 * collector, only the outermost counts: a compiler may well start a collection.
 */
u8 activities_of_trace(struct activities *activities, const struct trace *trace,
		       u32 depth);

#endif
