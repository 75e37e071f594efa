/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_LAUNCH_PRIORITY_H
#define JITPROF_LAUNCH_PRIORITY_H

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
 * does so by itself, but that of posix_spawn() does not.
 */
bool priority_restore(void);
/*
 * Even at the best nice value, a thread can wait for longer than a ring lasts. This makes the calling
 * thread a real-time one of the lowest rank, if that is allowed. The thread's work must be bounded,
 * and it must start no other thread or process.
 */
void priority_make_urgent(void);
/* Whether the thread has waited for a CPU for longer than it has run, and for long in all. */
bool priority_is_starved(void);

#endif /* JITPROF_LAUNCH_PRIORITY_H */
