/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SERIES_HOOK_H
#define JITPROF_SERIES_HOOK_H

#include <glib.h>
#include <sys/types.h>

#include "base/types.h"

/* Runs the user's command on each recording in turn, and never waits for it. */
struct hook {
	char *script;
	GQueue paths; /* the first is the one that it runs on, if it does */
	pid_t pid; /* or 0 */
	GQueue killed; /* pids that are still to be reaped */
};

void hook_init(struct hook *hook, const char *command);
/* Gives up on all that are left. */
void hook_exit(struct hook *hook);

void hook_add(struct hook *hook, const char *path);
/* Kills the command, or does not begin it, and says so. @why continues that sentence. */
void hook_give_up(struct hook *hook, const char *path, const char *why);
/* Call it often. Returns whether any is left. */
bool hook_step(struct hook *hook);

#endif
