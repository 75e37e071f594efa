/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_PROTOCOL_LOGFILE_H
#define JITPROF_PROTOCOL_LOGFILE_H

#include <limits.h>
#include <stdbool.h>
#include <sys/stat.h>

/*
 * A file jit-PID.SUFFIX that only grows, by whole records. It is mapped executable,
 * which is how profilers learn of it. Functions return 0 or a negative errno.
 */
struct logfile {
	int fd; /* or -1 */
	struct stat identity;
	off_t size;
	void *marker;
	char path[PATH_MAX];
};

int logfile_create(struct logfile *file, const char *dir, const char *suffix,
		   const void *header, size_t size);
void logfile_close(struct logfile *file);
bool logfile_is_open(const struct logfile *file);
int logfile_append(struct logfile *file, const void *data, size_t size);

#endif
