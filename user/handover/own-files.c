// SPDX-License-Identifier: MIT

#include <dirent.h>
#include <stdlib.h>

#include "handover/own-files.h"
#include "handover/quiet-io.h"

static bool is_descriptor_of(int fd, const struct stat *file)
{
	struct stat st;

	return !fstat(fd, &st) && st.st_dev == file->st_dev &&
	       st.st_ino == file->st_ino;
}

bool own_files_lack(const struct stat *file, int *fd)
{
	int listing = quiet_open("/proc/thread-self/fd");
	const struct dirent64 *entry;
	struct dirent64 room;
	long size = -1;

	*fd = -1;
	while (listing >= 0 && *fd < 0 &&
	       (size = syscall(SYS_getdents64, listing, &room, sizeof(room))) >
		       0) {
		for (long at = 0; at < size; at += entry->d_reclen) {
			int number;

			entry = (const void *)((const char *)&room + at);
			number = (int)strtol(entry->d_name, NULL, 10);
			if (is_descriptor_of(number, file))
				*fd = number;
		}
	}
	if (listing >= 0)
		quiet_close(listing);
	return !size;
}
