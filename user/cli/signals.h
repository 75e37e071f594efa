/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CLI_SIGNALS_H
#define JITPROF_CLI_SIGNALS_H

#include <stdbool.h>
#include <sys/types.h>

/* Counts the user's requests to stop a recording, and passes signals on to the profiled command. */

/*
 * From now on, signals are passed on to @command, unless it is 0. @argv is the command's part of
 * main()'s arguments. Call this before mapping any ring. May fail().
 */
int signals_catch(pid_t command, char *const *argv);

/* Returns how often the user has asked the reader to stop. */
int signals_stop_requests(void);
/* The next request interrupts closing, unless it is the first one for a command that still runs. */
void signals_begin_closing(bool command_runs);

#endif
