/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_PRELOAD_REDIRECT_H
#define JITPROF_PRELOAD_REDIRECT_H

#include <stdio.h>

typedef FILE *fopen_fn(const char *path, const char *mode);

FILE *redirect(fopen_fn *open_file, const char *path, const char *mode);

#endif /* JITPROF_PRELOAD_REDIRECT_H */
