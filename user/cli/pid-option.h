/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CLI_PID_OPTION_H
#define JITPROF_CLI_PID_OPTION_H

#include <glib.h>

/*
 * Adds the processes that -p names to @pids. An item of @list is an id, or a name that exactly one process
 * goes by: that of its program, or of the main class, archive or script that it runs.
 */
int pid_option_parse(GArray *pids, const char *list);

#endif
