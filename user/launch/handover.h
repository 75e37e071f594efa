/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_LAUNCH_HANDOVER_H
#define JITPROF_LAUNCH_HANDOVER_H

#include "runtime/switch.h"

/*
 * Deciding which of our settings a new program gets. jitprof-read does that for its command, and
 * the preloaded library for every program that the command goes on to start. So a setting stops
 * where it would do harm. Nothing here allocates memory or takes a lock, as the caller may be a
 * child of vfork(), or a signal handler with little stack. The caller may also have restricted its
 * system calls, so the usual path makes only those that any program's start does, and reads its ids.
 */
struct handover {
	struct start start;
	struct hazards
		hazards; /* for which switches are taken out; the reader is told */
	bool restores; /* all that a change of user has cleared */
	bool removes_all;
	bool is_left_to_user[NR_SWITCHED_RUNTIMES];
	const char *library; /* our setting of LD_PRELOAD, or NULL for none */
};

enum {
	/* The user has asked for the library, so even an opaque program gets it. */
	HANDOVER_INSIST = 1U << 0,
	/* The program may start although we do not find it, as from another working directory. */
	HANDOVER_MAY_BE_HIDDEN = 1U << 1,
};

/* Call it once, as the process starts, with the value of SETTINGS_VARIABLE. */
void handover_init(const char *settings);
/* @path is NULL for a program that was not found. */
void handover_plan(struct handover *plan, const char *path, char *const *argv,
		   char *const *envp, unsigned int flags);

/* Calls @start with the environment that the plan gives, which lasts until that returns. */
typedef int start_fn(void *context, char *const *envp);
int handover_run(const struct handover *plan, start_fn *start, void *context);

#endif
