/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PROFILE_GROUPS_H
#define JITPROF_PROFILE_GROUPS_H

#include "profile/profile.h"

/* Groups samples by their threads, by pools of threads, or by processes. */

/* Which root frames a stack gets. */
struct grouping {
	bool processes;
	bool threads;
	bool pools; /* with @threads: one frame stands for all the threads of a pool */
};

/* Returns each thread's samples, by the thread's id. Free the array with g_free(). */
u64 *groups_count_samples(const struct profile *profile);

/* Sets the labels for each thread's pool and process. The profile must have all its samples. */
void groups_label(struct profile *profile);

static inline const char *groups_thread_label(const struct thread *thread,
					      struct grouping grouping)
{
	return grouping.pools ? thread->pool_label : thread->label;
}

/*
 * Returns, by each thread's id, the first thread of its group. Free the array with g_free(). A pool
 * spans processes unless those are kept apart.
 */
const struct thread **groups_find_leaders(const struct profile *profile,
					  struct grouping grouping);

#endif
