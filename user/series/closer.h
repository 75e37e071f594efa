/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SERIES_CLOSER_H
#define JITPROF_SERIES_CLOSER_H

#include <sys/types.h>

#include "base/folder.h"

/*
 * The closer is a child process that writes a recording's files from its journal. The reader can
 * stop the closer at any time, and survives to report the cause if the closer runs out of memory or
 * is killed.
 */
struct closer {
	pid_t pid; /* or 0 */
	const struct folder *recording;
};

/* The child calls this first. The child gets @last_signal if the reader ends before it. */
void closer_enter(const struct folder *recording, int last_signal);

/* Returns 1 while the child runs, 0 once it has succeeded, and -1 if it has failed. */
int closer_poll(struct closer *closer);
/* Waits until the child has ended. If the user interrupts closing, kills the child and fails. */
int closer_wait(struct closer *closer);

/*
 * Calls @work in a child, and waits for the child. If fork() fails, the reader calls @work itself.
 */
int closer_run(const struct folder *recording, int (*work)(void *context),
	       void *context);

#endif
