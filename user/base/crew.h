/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_BASE_CREW_H
#define JITPROF_BASE_CREW_H

#include "base/types.h"

/*
 * Threads that share a list of tasks with the thread that owns them. The owner is member 0. Another
 * member's thread starts when it is first wanted. Between crew_finish() and the next crew_begin()
 * no member runs a task or holds a library's lock, so the owner may fork.
 */
struct crew;

#define CREW_MAX 32

typedef void crew_task_fn(void *context, u32 member, u32 task);

struct crew *crew_create(crew_task_fn *run, void *context);
void crew_destroy(struct crew *crew);

/* How many members can run at once: the CPUs that the caller may use, up to CREW_MAX. */
u32 crew_useful_size(void);

/*
 * Hands out the tasks from 0 to @nr_tasks - 1, in that order, to at most @members members. The tasks
 * see all that the owner has written so far.
 */
void crew_begin(struct crew *crew, u32 members, u32 nr_tasks);
/* The owner runs one task. Returns false if none was left to take. */
bool crew_help(struct crew *crew);
/*
 * Helps and waits until all tasks are done, if there are any. The owner then sees all that the tasks
 * have written.
 */
void crew_finish(struct crew *crew);

#endif /* JITPROF_BASE_CREW_H */
