/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_RUNTIME_HAZARDS_H
#define JITPROF_RUNTIME_HAZARDS_H

#include "process/exec/start.h"

/* When a runtime that we have switched on would not do what it does alone. */

#define PYTHON_SWITCH_VARIABLE "PYTHON_PERF_JIT_SUPPORT"
#define PYTHON_SWITCH_VALUE "01"
/* Switched on, CPython makes each call on the C stack. Its own limit on that assumes this much. */
#define PYTHON_STACK_NEEDED (8UL << 20)

/* These return the sign that tells why a runtime must be left off, or 0. */
unsigned int common_hazard(void);
unsigned int node_hazard(const struct start *start);
unsigned int python_hazard(const struct start *start);

bool node_is_set_by_user(const struct start *start);

#endif
