// SPDX-License-Identifier: MIT

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload/abandoned.h"
#include "protocol/spool.h"

int create_abandoned(void)
{
	int fd = memfd_create("jitprof", MFD_CLOEXEC);

	if (fd >= 0)
		fchmod(fd, SPOOL_ABANDONED_MODE);
	return fd;
}

bool discard_writes(int fd)
{
	long null = syscall(SYS_openat, AT_FDCWD, "/dev/null",
			    O_WRONLY | O_CLOEXEC);
	long flags = syscall(SYS_fcntl, fd, F_GETFD);
	bool done;

	if (null < 0)
		return false;

	done = syscall(SYS_dup3, null, fd,
		       flags & FD_CLOEXEC ? O_CLOEXEC : 0) == fd;
	syscall(SYS_close, null);
	return done;
}

bool silence_if_abandoned(int fd)
{
	struct stat st;

	/* The runtime's mapping of the file would otherwise keep the file's blocks. */
	return !fstat(fd, &st) && file_is_abandoned(&st) && !ftruncate(fd, 0) &&
	       discard_writes(fd);
}
