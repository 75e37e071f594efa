/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_PRELOAD_PYTHON_H
#define JITPROF_PRELOAD_PYTHON_H

#include <stdbool.h>

/* Whether this process is a CPython that jitprof-read has switched on. */
bool python_is_switched_on(void);

#endif
