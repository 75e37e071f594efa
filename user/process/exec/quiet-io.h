/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_PROCESS_EXEC_QUIET_IO_H
#define JITPROF_PROCESS_EXEC_QUIET_IO_H

#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/types.h"

/* Reads files with raw system calls, which bypass all hooks and are not cancellation points. */

static inline int quiet_open(const char *path)
{
	return (int)syscall(SYS_openat, AT_FDCWD, path,
			    O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
}

/* Returns the count of bytes, which is 0 after an error. */
static inline size_t quiet_read_some(int fd, void *ret, size_t size, u64 offset)
{
	long got = syscall(SYS_pread64, fd, ret, size, offset);

	return got < 0 ? 0 : (size_t)got;
}

static inline bool quiet_read(int fd, void *ret, size_t size, u64 offset)
{
	return quiet_read_some(fd, ret, size, offset) == size;
}

static inline void quiet_close(int fd)
{
	syscall(SYS_close, fd);
}

#endif
