/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PROCESS_TIMENS_H
#define JITPROF_PROCESS_TIMENS_H

#include <sys/types.h>

#include "base/types.h"

/*
 * A time namespace shifts a process's CLOCK_MONOTONIC. Samples and events use the kernel's
 * unshifted clock, and so does everything in a journal except the runtimes' files.
 */

bool timens_read(pid_t pid, s64 *childrens_offset, bool *is_own_too);
u64 kernel_time_ns(void);

#endif
