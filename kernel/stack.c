// SPDX-License-Identifier: GPL-2.0-only
/* The interrupted task's stacks. */

#include <linux/mm.h>
#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>

#include "arch.h"
#include "stack.h"

/*
 * Returns the user's registers. Returns NULL for a task that never runs user code,
 * and if @regs are those of kernel code that has yet to save the user's.
 */
struct pt_regs *jitprof_stack_user_regs(struct pt_regs *regs)
{
	if (user_mode(regs))
		return regs;
	if (!current->mm || current->flags & (PF_KTHREAD | PF_IO_WORKER) ||
	    jitprof_may_be_entering(regs) || !user_mode(task_pt_regs(current)))
		return NULL;
	return task_pt_regs(current);
}

/*
 * Fills in the sample's frames, their counts and their flags. It may use the room
 * after them that a tracepoint's fields will take.
 */
void jitprof_stack_walk(struct jitprof_sample_record *sample,
			struct pt_regs *regs, u32 max_frames)
{
	struct pt_regs *user_regs = jitprof_stack_user_regs(regs);

	if (regs != user_regs)
		jitprof_walk_kernel(sample, regs, max_frames);
	if (user_regs)
		jitprof_walk_user(sample, user_regs, max_frames);
}

static u32 bytes_resident(unsigned long sp, u32 size)
{
	u32 done = 0;
	u8 byte;

	while (done < size &&
	       !jitprof_read_user(&byte, (void __user *)sp + done, 1))
		done += PAGE_SIZE - offset_in_page(sp + done);
	return min(done, size);
}

/* Either end may be stale or the user's invention, and is only a hint. */
static u32 bytes_in_use(unsigned long sp, u32 limit)
{
	unsigned long size = min(READ_ONCE(current->mm->start_stack) - sp,
				 jitprof_thread_pointer() - sp);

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
	unsigned long sp = user_stack_pointer(regs);

	if (!jitprof_is_64_bit(regs))
		return NULL;

	jitprof_copy_regs(stack, regs);
	stack->size = round_down(bytes_in_use(sp, limit), 8);
	return (void __user *)sp;
}
