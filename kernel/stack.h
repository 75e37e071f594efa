/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _JITPROF_STACK_H
#define _JITPROF_STACK_H

#include <uapi/linux/jitprof.h>

struct pt_regs;

/* @count is the sample's of kernel or of user frames. */
static inline bool jitprof_stack_push(struct jitprof_sample_record *sample,
				      u16 *count, u64 ip, u32 max_frames)
{
	u32 nr = sample->nr_kernel + sample->nr_user;

	if (nr == max_frames) {
		sample->flags |= JITPROF_SAMPLE_TRUNCATED;
		return false;
	}
	sample->ips[nr] = ip;
	++*count;
	return true;
}

struct pt_regs *jitprof_stack_user_regs(struct pt_regs *regs);
void jitprof_stack_walk(struct jitprof_sample_record *sample,
			struct pt_regs *regs, u32 max_frames);
const void __user *jitprof_stack_describe(struct jitprof_stack *stack,
					  struct pt_regs *regs, u32 limit);

#endif /* _JITPROF_STACK_H */
