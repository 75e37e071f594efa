// SPDX-License-Identifier: GPL-2.0-only
/* The interrupted task's stacks. All that depends on the processor is here. */

#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>

#ifndef CONFIG_X86_64
#error "jitprof walks stacks on x86-64 only"
#endif

#include <asm/unwind.h>

#include "stack.h"

static bool push(struct jitprof_sample_record *sample, u16 *count, u64 ip,
		 u32 max_frames)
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

static void walk_kernel(struct jitprof_sample_record *sample,
			struct pt_regs *regs, u32 max_frames)
{
	struct unwind_state state;

	/*
	 * Started from an interrupt's registers, the unwinder's first address is a
	 * caller's. Those of a tracepoint or a software event are made up, have no
	 * flags, and tell only where on the stack to begin.
	 */
	if (regs->flags & X86_EFLAGS_FIXED) {
		push(sample, &sample->nr_kernel, regs->ip, max_frames);
		unwind_start(&state, current, regs, NULL);
	} else {
		unwind_start(&state, current, NULL, (unsigned long *)regs->sp);
	}

	for (; !unwind_done(&state); unwind_next_frame(&state)) {
		unsigned long ip = unwind_get_return_address(&state);

		if (!ip || !push(sample, &sample->nr_kernel, ip, max_frames))
			break;
	}
}

/* Replaces *@fp by the caller's frame pointer, and returns its address or 0. */
static u64 pop_user_frame(u64 *fp, bool wide)
{
	const void __user *frame = u64_to_user_ptr(*fp);
	u32 narrow_words[2];
	u64 words[2];

	if (wide) {
		if (copy_from_user_nmi(words, frame, sizeof(words)))
			return 0;
		*fp = words[0];
		return words[1];
	}
	if (copy_from_user_nmi(narrow_words, frame, sizeof(narrow_words)))
		return 0;
	*fp = narrow_words[0];
	return narrow_words[1];
}

static void walk_user(struct jitprof_sample_record *sample,
		      struct pt_regs *regs, u32 max_frames)
{
	bool wide = user_64bit_mode(regs);
	u64 fp = wide ? regs->bp : (u32)regs->bp;
	u64 ip = regs->ip, lowest = 1;

	while (ip && push(sample, &sample->nr_user, ip, max_frames)) {
		if (fp < lowest || !IS_ALIGNED(fp, wide ? 8 : 4))
			break;
		lowest = fp + 1;
		ip = pop_user_frame(&fp, wide);
	}
}

/* Fills in the sample's frames, their counts, and its truncated flag. */
void jitprof_stack_walk(struct jitprof_sample_record *sample,
			struct pt_regs *regs, u32 max_frames)
{
	if (!user_mode(regs)) {
		walk_kernel(sample, regs, max_frames);
		if (!current->mm ||
		    current->flags & (PF_KTHREAD | PF_IO_WORKER))
			return;
		regs = task_pt_regs(current);
	}
	walk_user(sample, regs, max_frames);
}
