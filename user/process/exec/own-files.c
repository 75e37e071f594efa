// SPDX-License-Identifier: MIT

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>

#include "base/same-file.h"
#include "process/exec/own-files.h"
#include "process/exec/quiet-io.h"

/* Without /proc, the descriptors below the usual limit are tried one by one. */
#define UNLISTED_MAX 1024

/* Only F_OFD_GETLK also reports the process's own locks. It fails on an O_PATH descriptor. */
static bool is_locked_descriptor(int fd, const struct stat *file)
{
	struct flock lock = { .l_type = F_WRLCK };
	struct stat st;

	if (fstat(fd, &st) || !is_same_file(&st, file))
		return false;
	if (syscall(SYS_fcntl, fd, F_OFD_GETLK, &lock))
		return errno != EBADF;
	return lock.l_type != F_UNLCK;
}

static int search_listing(int listing, const struct stat *file)
{
	const struct dirent64 *entry;
	struct dirent64 room;
	long size;

	while ((size = syscall(SYS_getdents64, listing, &room, sizeof(room))) >
	       0) {
		for (long at = 0; at < size; at += entry->d_reclen) {
			int fd;

			entry = (const void *)((const char *)&room + at);
			fd = (int)strtol(entry->d_name, NULL, 10);
			if (is_locked_descriptor(fd, file))
				return fd;
		}
	}
	return -1;
}

int own_files_find_locked(const struct stat *file)
{
	int listing = quiet_open("/proc/thread-self/fd");
	int fd;

	if (listing >= 0) {
		fd = search_listing(listing, file);
		quiet_close(listing);
		return fd;
	}
	for (fd = 0; fd < UNLISTED_MAX; fd++) {
		if (is_locked_descriptor(fd, file))
			return fd;
	}
	return -1;
}
