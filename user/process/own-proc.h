/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PROCESS_OWN_PROC_H
#define JITPROF_PROCESS_OWN_PROC_H

/*
 * Makes sure that /proc shows the pids of the reader's own pid namespace. Call this function
 * after forking the command, and before starting a thread.
 */
int own_proc_ensure(void);

#endif
