/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_RUNTIME_CPYTHON_SWITCH_H
#define JITPROF_RUNTIME_CPYTHON_SWITCH_H

#include "runtime/switch.h"

#define PYTHON_SWITCH_VARIABLE "PYTHON_PERF_JIT_SUPPORT"
#define PYTHON_SWITCH_VALUE "01"
/* Switched on, CPython makes each call on the C stack. Its limit on recursion assumes this size. */
#define PYTHON_STACK_NEEDED (8UL << 20)

enum {
	PYTHON_USES_JIT = HAZARD_FIRST_OWN,
	PYTHON_SMALL_STACK,
	PYTHON_MEMORY_LIMIT,
	PYTHON_NO_LIBRARY,
	PYTHON_SANDBOX,
};

/*
 * Whether the CPython at @path will use its JIT because its build has the JIT on by default.
 * @path must have no symbolic links. This function allocates memory.
 */
bool python_uses_jit_by_default(const char *path, char *const *envp);

#endif /* JITPROF_RUNTIME_CPYTHON_SWITCH_H */
