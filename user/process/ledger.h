/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PROCESS_LEDGER_H
#define JITPROF_PROCESS_LEDGER_H

#include "base/types.h"

/*
 * The ledger lists the files that running processes have written only because of us, in case
 * the reader is killed before it can remove the files. Each entry is a symbolic link, whose
 * text has a file's identity and path. @ledger is the descriptor of the links' directory; with
 * -1, the functions do nothing.
 */

/* Records that the process @pid writes the file @name in the directory @dir. */
void ledger_add(int ledger, u32 pid, int dir, const char *name);
void ledger_remove_process(int ledger, u32 pid);

/*
 * Removes the files of processes that have ended. Returns whether all listed processes have
 * ended.
 */
bool ledger_remove_ended(int ledger);

#endif
