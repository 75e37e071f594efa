/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_LAUNCH_COMMAND_H
#define JITPROF_LAUNCH_COMMAND_H

#include <stdbool.h>
#include <sys/types.h>

#include "launch/user.h"
#include "process/exec/additions.h"
#include "runtime/switch.h"

/* The user's command: forked early, and held until sampling is ready. */
struct command {
	const char *name;
	pid_t pid; /* 0 once it has been waited for */
	int gate; /* a byte lets it exec; an errno comes back if that fails */
	struct hazards hazards; /* for which runtimes were left off */
	bool has_library;
	bool released;
	int status; /* once it has ended; as a shell would give it */
	int refusal; /* the same, if it could not be run */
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
