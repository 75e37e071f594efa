/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CLI_WITNESS_H
#define JITPROF_CLI_WITNESS_H

#include <signal.h>

#include "base/types.h"

/*
 * The command must get each signal once. One for our whole process group, from a terminal or from
 * timeout(1), has reached it already; one for us alone has not; and nothing in a signal says which
 * it was. So a witness sits in the group, and reports the signals that it gets.
 */

/*
 * @set is blocked, and has SIGRTMAX. @command is the end of main()'s arguments. Call it before
 * mapping any ring. If it fails, the witness has seen nothing.
 */
void witness_post(const sigset_t *set, char *const *command);
/* Call the second when the first is readable. It may be -1. */
int witness_fd(void);
void witness_hear(void);
/* Whether it has had the signal since @time. This may wait for the witness to catch up. */
bool witness_saw(int number, u64 time);

#endif
