/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_BASE_LOCK_H
#define JITPROF_BASE_LOCK_H

/*
 * Locks that tell other processes that this reader is at work. A forked child shares them, and
 * would keep them after the reader has ended.
 */

/* Returns a descriptor, or -1 and sets errno. It is EWOULDBLOCK if another process has the lock. */
int lock_take(int dir, const char *name, int flags);
/* Does nothing for -1. */
void lock_release(int *fd);
void locks_leave_to_parent(void);

#endif
