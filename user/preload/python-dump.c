// SPDX-License-Identifier: MIT

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "preload/abandoned.h"
#include "preload/python-dump.h"
#include "preload/python.h"
#include "process/exec/settings.h"

#define FD_MIN 880
#define FDS_SPARED 8

/* CPython opens its dump before it has threads, and so does a forked child. */
static int dump_fd = -1;
static FILE *dump_file;
static pid_t owner;

static int copy_high(int fd)
{
	return (int)syscall(SYS_fcntl, fd, F_DUPFD_CLOEXEC,
			    MIN(FD_MIN, getdtablesize() - FDS_SPARED));
}

bool python_dump_open(const char *path, int flags, unsigned int mode,
		      const void *caller, int *fd)
{
	char name[32];
	int high;

	if (!path || !(flags & O_TRUNC) ||
	    strncmp(path, "/tmp/jit-", strlen("/tmp/jit-")) != 0)
		return false;
	snprintf(name, sizeof(name), "/tmp/jit-%d.dump", getpid());
	if (strcmp(path, name) != 0 || !python_opens_dump(caller))
		return false;

	*fd = recording_is_over() ?
		      create_abandoned() :
		      (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
	high = *fd < 0 ? -1 : copy_high(*fd);
	if (high >= 0) {
		syscall(SYS_close, *fd);
		*fd = high;
	}
	dump_fd = *fd;
	dump_file = NULL;
	owner = getpid();
	return true;
}

/* A child that is about to execute another program may close whatever it likes. */
int python_dump_among(unsigned int first, unsigned int last)
{
	int fd = dump_fd;

	return fd >= 0 && first <= (unsigned int)fd &&
			       (unsigned int)fd <= last && getpid() == owner ?
		       fd :
		       -1;
}

void python_dump_give_way(int fd)
{
	if (python_dump_among(fd, fd) < 0 || !dump_file)
		return;
	flockfile(dump_file);
	dump_fd = copy_high(fd);
	dump_file->_fileno = dump_fd;
	funlockfile(dump_file);
}

/* Only glibc's streams are known to have the field for their descriptor. */
void python_dump_written(FILE *file, int fd)
{
	if (fd >= 0 && fd == dump_fd && file->_fileno == fd)
		dump_file = file;
}

void python_dump_closed(int fd)
{
	if (fd == dump_fd)
		dump_fd = -1;
}
