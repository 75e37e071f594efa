/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_LAUNCH_COMMAND_H
#define JITPROF_LAUNCH_COMMAND_H

#include <stdbool.h>
#include <sys/types.h>

#include "launch/user.h"
#include "process/exec/additions.h"
#include "runtime/switch.h"

/*
 * Runs the user's command. The child is forked early, and is held before its exec until sampling is
 * ready.
 */
struct command {
	const char *name;
	pid_t pid; /* 0 once it has been waited for */
	/* A socket: a byte lets the child exec, and an errno comes back if the exec fails */
	int gate;
	struct hazards hazards; /* the reasons why runtimes were left off */
	bool has_library;
	bool released;
	/* The exit status as a shell would give it, once the command has ended */
	int status;
	/* The status that a shell would give, if the command could not be run */
	int refusal;
};

/* Whether @program, which is looked up in PATH, is a 32-bit ELF file. */
bool command_is_32_bit(const char *program);

/* @flags are those of handover_plan(). */
int command_fork(struct command *command, char *const *argv,
		 const struct additions *additions, const struct user *user,
		 unsigned int flags);
int command_release(struct command *command);
bool command_has_ended(struct command *command);
void command_wait(struct command *command);

#endif /* JITPROF_LAUNCH_COMMAND_H */
