/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_PRELOAD_V8_FILES_H
#define JITPROF_PRELOAD_V8_FILES_H

#include <stdbool.h>
#include <stdio.h>

/* Keeps the log and the jitdump of a V8 that we have switched on out of the working directory. */

typedef FILE *fopen_fn(const char *path, const char *mode);

/* Returns a regular file that swallows what V8 writes, or NULL. */
FILE *v8_files_open_unwritable(fopen_fn *open_file);
/* Returns what the program gets in place of @path, or NULL if @path is not a log to hide. */
FILE *v8_files_open_log(fopen_fn *open_file, const char *path);
/* Whether @path is V8's jitdump, and the user has not asked for the dump. */
bool v8_files_hide_dump(const char *path);

#endif /* JITPROF_PRELOAD_V8_FILES_H */
