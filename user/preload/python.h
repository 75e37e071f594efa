/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_PRELOAD_PYTHON_H
#define JITPROF_PRELOAD_PYTHON_H

#include <stdbool.h>

/*
 * Keeps a CPython that has been switched on from crashing, by larger stacks and a check for
 * hazards.
 */

/*
 * Call this function when the code at @caller creates this process's jitdump. Returns whether the
 * process has a CPython that jitprof-read has switched on, whose threads then get larger stacks.
 */
bool python_opens_dump(const void *caller);

#endif
