/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _JITPROF_ARCH_X86_64_H
#define _JITPROF_ARCH_X86_64_H

#include <linux/ptrace.h>
#include <linux/uaccess.h>
#include <asm/unwind.h>

#include "../stack.h"

static inline size_t jitprof_read_user(void *dst, const void __user *src,
				       size_t size)
{
	return copy_from_user_nmi(dst, src, size);
}

static inline bool jitprof_is_64_bit(struct pt_regs *regs)
{
	return user_64bit_mode(regs);
}

static inline void jitprof_walk_kernel(struct jitprof_sample_record *sample,
				       struct pt_regs *regs, u32 max_frames)
{
	struct unwind_state state;

	/*
	 * Started from an interrupt's registers, the unwinder's first address is a
	 * caller's. Those of a tracepoint or a software event are made up, have no
	 * flags, and tell only where on the stack to begin.
	 */
	if (regs->flags & X86_EFLAGS_FIXED) {
		jitprof_stack_push(sample, &sample->nr_kernel, regs->ip,
				   max_frames);
		unwind_start(&state, current, regs, NULL);
	} else {
		unwind_start(&state, current, NULL, (unsigned long *)regs->sp);
	}

	for (; !unwind_done(&state); unwind_next_frame(&state)) {
		unsigned long ip = unwind_get_return_address(&state);

		if (!ip || !jitprof_stack_push(sample, &sample->nr_kernel, ip,
					       max_frames))
			break;
	}
}

/* Replaces *@fp by the caller's frame pointer, and returns its address or 0. */
static inline u64 pop_user_frame(u64 *fp, bool wide)
{
	const void __user *frame = u64_to_user_ptr(*fp);
	u32 narrow_words[2];
	u64 words[2];

	if (wide) {
		if (jitprof_read_user(words, frame, sizeof(words)))
			return 0;
		*fp = words[0];
		return words[1];
	}
	if (jitprof_read_user(narrow_words, frame, sizeof(narrow_words)))
		return 0;
	*fp = narrow_words[0];
	return narrow_words[1];
}

static inline void jitprof_walk_user(struct jitprof_sample_record *sample,
				     struct pt_regs *regs, u32 max_frames)
{
	bool wide = jitprof_is_64_bit(regs);
	u64 fp = wide ? regs->bp : (u32)regs->bp;
	u64 ip = regs->ip, lowest = 1;

	while (ip &&
	       jitprof_stack_push(sample, &sample->nr_user, ip, max_frames)) {
		if (fp < lowest || !IS_ALIGNED(fp, wide ? 8 : 4))
			break;
		lowest = fp + 1;
		ip = pop_user_frame(&fp, wide);
	}
}

static inline void jitprof_copy_regs(struct jitprof_stack *stack,
				     const struct pt_regs *regs)
{
	*stack = (struct jitprof_stack){
		.regs = { regs->ax, regs->dx, regs->cx, regs->bx, regs->si,
			  regs->di, regs->bp, regs->sp, regs->r8, regs->r9,
			  regs->r10, regs->r11, regs->r12, regs->r13, regs->r14,
			  regs->r15, regs->ip },
	};
}

static inline unsigned long jitprof_thread_pointer(void)
{
	return current->thread.fsbase;
}

#endif /* _JITPROF_ARCH_X86_64_H */
