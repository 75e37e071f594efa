/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _JITPROF_STACK_H
#define _JITPROF_STACK_H

#include <uapi/linux/jitprof.h>

struct pt_regs;

void jitprof_stack_walk(struct jitprof_sample_record *sample,
			struct pt_regs *regs, u32 max_frames);

#endif /* _JITPROF_STACK_H */
