/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PROCESS_MEMORY_H
#define JITPROF_PROCESS_MEMORY_H

#include "base/types.h"

/* Reads another process's memory, without stopping the process. */

struct process_memory {
	u32 pid;
	/* -1, unless a filter forbids process_vm_readv(), so that /proc/PID/mem is read instead */
	int fd;
	/* 0; ESRCH once the process has ended; or EPERM if its memory may not be read */
	int error;
};

void process_memory_init(struct process_memory *memory, u32 pid);
void process_memory_exit(struct process_memory *memory);
/* Returns how many bytes were read. An address that is not mapped sets no error. */
size_t process_memory_read(struct process_memory *memory, u64 addr, void *ret,
			   size_t size);
/* Returns the address at which malloc()'s first heap begins, or 0. */
u64 process_memory_heap_start(const struct process_memory *memory);

#endif /* JITPROF_PROCESS_MEMORY_H */
