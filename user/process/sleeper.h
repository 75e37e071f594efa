/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PROCESS_SLEEPER_H
#define JITPROF_PROCESS_SLEEPER_H

#include "process/memory.h"

/*
 * Reads the stack of a thread that sleeps, without stopping or waking the thread. The kernel shows only two of
 * its registers, in /proc/PID/task/TID/syscall.
 */
struct sleeper {
	u64 pc;
	u64 sp;
	size_t size; /* of the copy of the stack, which begins at @sp */
	bool is_uninterruptible;
};

/*
 * Copies up to @room bytes of the stack to @stack. Returns 0 if the thread was asleep throughout, -EPERM if
 * it may not be read, and otherwise -EAGAIN.
 */
int sleeper_read(struct process_memory *memory, u32 tid, void *stack,
		 size_t room, struct sleeper *ret);

#endif
