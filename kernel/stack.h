/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _JITPROF_STACK_H
#define _JITPROF_STACK_H

#include <uapi/linux/jitprof.h>

struct pt_regs;

struct pt_regs *jitprof_stack_user_regs(struct pt_regs *regs);
void jitprof_stack_walk(struct jitprof_sample_record *sample,
			struct pt_regs *regs, u32 max_frames);
const void __user *jitprof_stack_describe(struct jitprof_stack *stack,
					  struct pt_regs *regs, u32 limit);

#endif /* _JITPROF_STACK_H */
