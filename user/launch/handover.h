/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_LAUNCH_HANDOVER_H
#define JITPROF_LAUNCH_HANDOVER_H

#include "runtime/switch.h"

/*
 * Decides which of our settings a new program gets, so that a setting is removed where it would do
 * harm. jitprof-read decides for its command, and the preloaded library decides for every program
 * that the command goes on to start.
 *
 * Nothing here allocates memory or takes a lock, as the caller may be a child of vfork(), or a
 * signal handler with little stack. The caller may also have restricted its system calls, so the
 * usual path only reads the process's ids and makes the calls that the start of any program makes.
 */
struct handover {
	struct start start;
	/* The reasons why switches are removed, which are reported to the reader */
	struct hazards hazards;
	/* Whether to put back the settings that a change of user has cleared */
	bool restores;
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

/*
 * Calls @start with the environment that the plan gives. The environment is valid until @start
 * returns.
 */
typedef int start_fn(void *context, char *const *envp);
int handover_run(const struct handover *plan, start_fn *start, void *context);

#endif
