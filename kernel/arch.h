/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _JITPROF_ARCH_H
#define _JITPROF_ARCH_H

/*
 * All that depends on the processor. Each header has:
 *
 *   jitprof_read_user()        copies in any context; returns the bytes left
 *   jitprof_may_be_entering()  whether task_pt_regs() may be unsaved
 *   jitprof_walk_kernel()      gives a sample its kernel frames
 *   jitprof_walk_user()        and its user frames
 *   jitprof_is_64_bit()        of the user's registers
 *   jitprof_copy_regs()        puts those in DWARF's order
 *   jitprof_thread_pointer()   the current task's
 */

#if defined(CONFIG_X86_64)
#include "arch/x86_64.h"
#elif defined(CONFIG_ARM64)
#include "arch/arm64.h"
#else
#error "jitprof walks stacks on x86-64 and arm64 only"
#endif

#endif /* _JITPROF_ARCH_H */
