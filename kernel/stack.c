// SPDX-License-Identifier: GPL-2.0-only
/* The interrupted task's stacks. All that depends on the processor is here. */

#include <linux/mm.h>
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

/* Returns the user's registers, or NULL for a task that never runs user code. */
struct pt_regs *jitprof_stack_user_regs(struct pt_regs *regs)
{
	if (user_mode(regs))
		return regs;
	if (!current->mm || current->flags & (PF_KTHREAD | PF_IO_WORKER))
		return NULL;
	return task_pt_regs(current);
}

/* Fills in the sample's frames, their counts, and its truncated flag. */
void jitprof_stack_walk(struct jitprof_sample_record *sample,
			struct pt_regs *regs, u32 max_frames)
{
	struct pt_regs *user_regs = jitprof_stack_user_regs(regs);

	if (regs != user_regs)
		walk_kernel(sample, regs, max_frames);
	if (user_regs)
		walk_user(sample, user_regs, max_frames);
}

static u32 bytes_resident(unsigned long sp, u32 size)
{
	u32 done = 0;
	u8 byte;

	while (done < size &&
	       !copy_from_user_nmi(&byte, (void __user *)sp + done, 1))
		done += PAGE_SIZE - offset_in_page(sp + done);
	return min(done, size);
}

/* Either end may be stale or the user's invention, and is only a hint. */
static u32 bytes_in_use(unsigned long sp, u32 limit)
{
	unsigned long size = min(READ_ONCE(current->mm->start_stack) - sp,
				 current->thread.fsbase - sp);

	return size <= limit ?
		       size :
		       bytes_resident(sp, min(limit, JITPROF_STACK_PART));
}

/*
 * Fills in all of @stack but its data, and returns where that is; or NULL if
 * @regs, which are the user's, are not those of 64-bit code.
 */
const void __user *jitprof_stack_describe(struct jitprof_stack *stack,
					  struct pt_regs *regs, u32 limit)
{
	if (!user_64bit_mode(regs))
		return NULL;

	*stack = (struct jitprof_stack){
		.regs = { regs->ax, regs->dx, regs->cx, regs->bx, regs->si,
			  regs->di, regs->bp, regs->sp, regs->r8, regs->r9,
			  regs->r10, regs->r11, regs->r12, regs->r13, regs->r14,
			  regs->r15, regs->ip },
	};
	stack->size = round_down(bytes_in_use(regs->sp, limit), 8);
	return (void __user *)regs->sp;
}
