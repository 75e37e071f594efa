/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CLI_WITNESS_H
#define JITPROF_CLI_WITNESS_H

#include <signal.h>

#include "base/types.h"

/*
 * The command must get each signal exactly once. A signal for the reader's whole process group, as
 * from a terminal or from timeout(1), has reached the command already. A signal for the reader
 * alone has not, and nothing in a signal says which kind it is. So the witness, an idle process in
 * the same group, reports the signals that it gets.
 */

/*
 * Starts the witness. @set must be blocked, and must include SIGRTMAX. @command is the end of
 * main()'s arguments. Call this before mapping any ring. If the witness cannot start, witness_saw()
 * always returns false.
 */
void witness_post(const sigset_t *set, char *const *command);
/* Call witness_hear() when witness_fd() is readable. The descriptor may be -1. */
int witness_fd(void);
void witness_hear(void);
/* Whether the witness has had the signal since @time. This may wait for the witness to catch up. */
bool witness_saw(int number, u64 time);

#endif
