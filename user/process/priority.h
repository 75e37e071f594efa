/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PROCESS_PRIORITY_H
#define JITPROF_PROCESS_PRIORITY_H

#include <spawn.h>

#include "base/types.h"

/*
 * The reader's claim to a CPU. Among many runnable threads, an ordinary thread gets too little
 * time to keep the rings empty, and gets it too late. So the reader raises its priority while it
 * captures, and gives its children the priority that it was started with.
 *
 * A priority belongs to a thread, and new threads inherit it. Only the main thread may raise and
 * restore it.
 */

enum priority {
	PRIORITY_RAISED,
	PRIORITY_REFUSED, /* the reader lacks the right to raise it */
	PRIORITY_CHOSEN, /* the user has set a priority, which stays */
};

enum priority priority_raise(void);
/*
 * Undoes priority_raise(), and returns whether there was anything to undo. The child of a fork()
 * does so by itself.
 */
bool priority_restore(void);
/* posix_spawn(), for a child that has the reader's environment and its first priority. */
int priority_spawn(pid_t *ret, const char *path,
		   const posix_spawn_file_actions_t *files,
		   const posix_spawnattr_t *attributes, char *const *argv);
/*
 * Even at the best nice value, a thread can wait for longer than a ring lasts. This makes the calling
 * thread a real-time one of the lowest rank, if that is allowed. The thread's work must be bounded,
 * and it must start no other thread or process.
 */
void priority_make_urgent(void);
/* Whether the thread has waited for a CPU for longer than it has run, and for long in all. */
bool priority_is_starved(void);

#endif /* JITPROF_PROCESS_PRIORITY_H */
