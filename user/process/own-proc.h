/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PROCESS_OWN_PROC_H
#define JITPROF_PROCESS_OWN_PROC_H

/*
 * Makes sure that /proc has the pids that the kernel gives us. Call it after forking the
 * command, and before starting a thread.
 */
int own_proc_ensure(void);

#endif
