/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_BASE_SAME_FILE_H
#define JITPROF_BASE_SAME_FILE_H

#include <stdbool.h>
#include <sys/stat.h>

/* Tells whether two results of stat() describe the same file. */

static inline bool is_same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

#endif /* JITPROF_BASE_SAME_FILE_H */
