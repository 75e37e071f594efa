/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SERIES_HOOK_H
#define JITPROF_SERIES_HOOK_H

/* Runs the --on-rotate command on each closed recording in turn, without ever blocking. */

#include <glib.h>
#include <sys/types.h>

#include "base/types.h"

struct hook {
	char *script;
	GQueue paths; /* a running command is at work on the first path */
	pid_t pid; /* or 0 */
	GQueue killed; /* pids that are still to be reaped */
};

void hook_init(struct hook *hook, const char *command);
/* Gives up on all recordings that are still queued. */
void hook_exit(struct hook *hook);

void hook_add(struct hook *hook, const char *path);
/* Whether the command is at work on @path, or has yet to come to it. */
bool hook_has(const struct hook *hook, const char *path);
/* Kills or skips the command for @path, and prints a warning that ends in "when @why". */
void hook_give_up(struct hook *hook, const char *path, const char *why);
/* Reaps and starts commands, so call it often. Returns whether any recording is still queued. */
bool hook_step(struct hook *hook);

#endif
