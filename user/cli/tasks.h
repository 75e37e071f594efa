/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CLI_TASKS_H
#define JITPROF_CLI_TASKS_H

#include "profile/select.h"

/* Tells the user which processes and threads a profile has. */

/* Returns the processes with the most samples, as in "12 (java Main), 15 (javac)". Free it with g_free(). */
char *tasks_list_processes(const struct profile *profile);

/*
 * Calls fail(), with the choices, if --pid or --thread matches nothing in @profile, which was read
 * from @path. It only warns of a pid without samples if another has some.
 */
int tasks_check(const struct selection *selection,
		const struct profile *profile, const char *path);

#endif
