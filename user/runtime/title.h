/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_TITLE_H
#define JITPROF_RUNTIME_TITLE_H

#include "runtime/runtime.h"

/*
 * A process's title says what the process runs, as in "node server.js". It has no other word of the
 * command line, since those may be secrets.
 */

/* Returns the title of a process of @runtime, or NULL. Free it with g_free(). */
char *title_of_command(const struct runtime *runtime, char *const *argv);
/* Returns the script or the class that any runtime's command line runs, or NULL. Free it with g_free(). */
char *title_script_of(char *const *argv);

/* Whether a runtime gives this name to the first thread of any program that it runs. */
bool title_is_generic(const char *thread_name);

#endif
