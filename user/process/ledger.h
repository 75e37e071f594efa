/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PROCESS_LEDGER_H
#define JITPROF_PROCESS_LEDGER_H

#include "base/types.h"

/*
 * A list of the files that running processes have written only because of us, in case the reader is
 * killed before it can remove them. Each entry is a symbolic link, whose text has a file's identity
 * and path. @ledger is the descriptor of their directory; with -1, nothing is done.
 */

/* The process @pid writes @name in the directory of @dir. */
void ledger_add(int ledger, u32 pid, int dir, const char *name);
void ledger_strike(int ledger, u32 pid);

/* Removes the files of processes that have ended. Returns whether all have. */
bool ledger_settle(int ledger);

#endif
