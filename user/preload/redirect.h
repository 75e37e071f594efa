/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_PRELOAD_REDIRECT_H
#define JITPROF_PRELOAD_REDIRECT_H

#include <stdbool.h>
#include <stdio.h>

typedef FILE *fopen_fn(const char *path, const char *mode);

FILE *redirect_log(fopen_fn *open_file, const char *path);
bool redirect_dump(const char *path, int flags, int *fd);

#endif /* JITPROF_PRELOAD_REDIRECT_H */
