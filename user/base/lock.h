/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_BASE_LOCK_H
#define JITPROF_BASE_LOCK_H

/*
 * File locks that tell other processes that this reader is running. A forked child shares the
 * locks, and would hold them after the reader has ended, so the child must call
 * locks_close_in_child().
 */

/* Returns a descriptor, or -1 and sets errno: EWOULDBLOCK if another process has the lock. */
int lock_take(int dir, const char *name, int flags);
/* Does nothing for -1. */
void lock_release(int *fd);
void locks_close_in_child(void);

#endif
