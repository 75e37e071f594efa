// SPDX-License-Identifier: MIT

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload/abandoned.h"
#include "protocol/spool.h"

bool silence_if_abandoned(int fd)
{
	struct stat st;
	long null, flags;
	bool done;

	if (fstat(fd, &st) || !file_is_abandoned(&st))
		return false;
	null = syscall(SYS_openat, AT_FDCWD, "/dev/null", O_WRONLY | O_CLOEXEC);
	if (null < 0)
		return false;
	/* The runtime's mapping of the file keeps its blocks. */
	flags = syscall(SYS_fcntl, fd, F_GETFD);
	done = !ftruncate(fd, 0) &&
	       syscall(SYS_dup3, null, fd,
		       flags & FD_CLOEXEC ? O_CLOEXEC : 0) == fd;
	syscall(SYS_close, null);
	return done;
}
