/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_CPYTHON_COMMAND_H
#define JITPROF_RUNTIME_CPYTHON_COMMAND_H

#include <stdbool.h>

/*
 * The path of a CPython that we would switch on, if the command is one, or names one in its
 * arguments or its script. Otherwise NULL. Free it with g_free().
 */
char *python_of_command(char *const *argv);
/* Whether it was built to use its JIT unless PYTHON_JIT says otherwise. */
bool python_has_jit_by_default(const char *path);

#endif
