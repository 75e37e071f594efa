/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_PRELOAD_PYTHON_H
#define JITPROF_PRELOAD_PYTHON_H

#include <stdbool.h>

/*
 * Call it when the code at @caller creates this process's jitdump. Returns whether the process has a
 * CPython that jitprof-read has switched on, whose threads then get larger stacks.
 */
bool python_opens_dump(const void *caller);

#endif
