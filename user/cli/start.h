/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CLI_START_H
#define JITPROF_CLI_START_H

#include "capture/switched/switched.h"
#include "cli/record-options.h"
#include "launch/command.h"
#include "launch/scratch.h"

/*
 * Prepares the user's command, so that its runtimes announce their code where the reader will find
 * it.
 */
struct launch {
	const struct record_options *options;
	const struct spool *spool;
	const struct scratch *scratch;
	const char *agent_options;
	bool with_module;
	struct switched *switched;
};

/* Forks @command, and says what its user should know before it starts. */
int start_command(const struct launch *launch, struct command *command);

#endif
