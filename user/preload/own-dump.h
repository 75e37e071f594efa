/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_PRELOAD_OWN_DUMP_H
#define JITPROF_PRELOAD_OWN_DUMP_H

#include <stdbool.h>
#include <sys/types.h>

/*
 * The jitdump of a runtime that we have switched on exists only for us, so the dump goes to a
 * spool, out of the program's sight. Several runtimes exit if their dump cannot be created, mapped
 * or written, so the program is never shown such a failure.
 */

/* Returns true if @path is such a dump, and *@fd is then the answer to open() or mkostemp(). */
bool own_dump_open(const char *path, int flags, int *fd);
/* Whether @path is a directory that the runtime wants only for its dump, and so does not need. */
bool own_dump_skips_directory(const char *path);

bool own_dump_is(int fd);
/* Returns what the program is told of a write() of @size bytes, which has returned @written. */
ssize_t own_dump_written(int fd, size_t size, ssize_t written);

#endif /* JITPROF_PRELOAD_OWN_DUMP_H */
