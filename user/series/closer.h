/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SERIES_CLOSER_H
#define JITPROF_SERIES_CLOSER_H

#include <sys/types.h>

#include "base/folder.h"

/*
 * A child process that makes a recording's files from its journal. The reader can stop it at any
 * time, and is still there to say what happened if it runs out of memory or is killed.
 */
struct closer {
	pid_t pid; /* or 0 */
	const struct folder *recording;
};

/* In the child, first. It gets @last_signal if the reader ends before it. */
void closer_enter(const struct folder *recording, int last_signal);

/* Returns 1 while it is at work, 0 once it has succeeded, and otherwise -1. */
int closer_poll(struct closer *closer);
/* Until it has ended, or the user interrupts closing. */
int closer_wait(struct closer *closer);

/* Has a child call @work, and waits for that. */
int closer_run(const struct folder *recording, int (*work)(void *context),
	       void *context);

#endif
