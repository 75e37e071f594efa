/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_BASE_CREW_H
#define JITPROF_BASE_CREW_H

#include "base/types.h"

/*
 * Threads that share a list of tasks with the thread that owns them. The owner is member 0. Another
 * member's thread starts when it is first wanted. After crew_pause() or crew_finish() no member runs
 * a task or holds a library's lock, so the owner may fork.
 */
struct crew;

#define CREW_MAX 32

typedef void crew_task_fn(void *context, u32 member, u32 task);

struct crew *crew_create(crew_task_fn *run, void *context);
void crew_destroy(struct crew *crew);

/* How many members can run at once: at most CREW_MAX, the caller's CPUs, and what its address space has room for. */
u32 crew_useful_size(void);

/*
 * Hands out the tasks from 0 to @nr_tasks - 1, in that order, to at most @members members. The tasks
 * see all that the owner has written so far.
 */
void crew_begin(struct crew *crew, u32 members, u32 nr_tasks);
/* The owner runs one task. Returns false if none was left to take. */
bool crew_help(struct crew *crew);
/* Waits for the tasks that have been taken. The owner then sees all that those have written. */
void crew_pause(struct crew *crew);
/* Hands out the remaining tasks again, if the crew has been paused. */
void crew_resume(struct crew *crew);
/* Helps with the remaining tasks, and then waits as crew_pause() does. */
void crew_finish(struct crew *crew);

#endif /* JITPROF_BASE_CREW_H */
