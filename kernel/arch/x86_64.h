/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _JITPROF_ARCH_X86_64_H
#define _JITPROF_ARCH_X86_64_H

#include <linux/ptrace.h>
#include <linux/sched/task_stack.h>
#include <linux/uaccess.h>
#include <asm/cpu_entry_area.h>
#include <asm/unwind.h>

#include "../stack.h"
#include "../uprobes.h"

static inline size_t jitprof_read_user(void *dst, const void __user *src,
				       size_t size)
{
	return copy_from_user_nmi(dst, src, size);
}

static inline bool jitprof_is_64_bit(struct pt_regs *regs)
{
	return user_64bit_mode(regs);
}

/*
 * An NMI can interrupt the entry code while task_pt_regs() still holds all or
 * part of an earlier entry's registers. The stack pointer shows how far the entry
 * has come. A system call begins with the user's stack pointer, which page table
 * isolation replaces by a value for CR3. Even with its top bit set, as it is with
 * PCIDs, that lies below the kernel's addresses. An interrupt or an exception
 * begins on a stack in the CPU's entry area. Then the registers are pushed or
 * copied to task_pt_regs(). The exit code takes the same steps backwards.
 *
 * perf_get_regs_user() tests for the last step only.
 */
static inline bool jitprof_may_be_entering(struct pt_regs *regs)
{
	struct cpu_entry_area *area = get_cpu_entry_area(smp_processor_id());
	struct pt_regs *saved = task_pt_regs(current);
	unsigned long sp = regs->sp;

	return sp < ~__VIRTUAL_MASK ||
	       (sp > (unsigned long)area && sp <= (unsigned long)(area + 1)) ||
	       (sp > (unsigned long)saved && sp <= (unsigned long)(saved + 1));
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

/*
 * A uretprobe replaces the return address in @slot by that of its trampoline,
 * which begins a page. Returns the original of @address, as read from @slot.
 */
static inline u64 undo_uretprobe(u64 address, u64 slot)
{
	struct jitprof_uretprobe probe;

	if (unlikely(PAGE_ALIGNED(address)) &&
	    jitprof_uretprobe_above(slot, &probe) && probe.entry_sp == slot)
		return probe.return_address;
	return address;
}

/* Replaces *@fp by the caller's frame pointer, and returns its address or 0. */
static inline u64 pop_user_frame(u64 *fp, bool wide)
{
	u32 narrow_words[2];
	u64 words[2], frame = *fp;

	if (wide) {
		if (jitprof_read_user(words, u64_to_user_ptr(frame),
				      sizeof(words)))
			return 0;
		*fp = words[0];
		return undo_uretprobe(words[1], frame + sizeof(words[0]));
	}
	if (jitprof_read_user(narrow_words, u64_to_user_ptr(frame),
			      sizeof(narrow_words)))
		return 0;
	*fp = narrow_words[0];
	return undo_uretprobe(narrow_words[1], frame + sizeof(narrow_words[0]));
}

/* Whether @instruction is "push %rbp" or endbr64, with which functions begin. */
static inline bool begins_function(const u8 *instruction)
{
	return instruction[0] == 0x55 ||
	       !memcmp(instruction, "\xf3\x0f\x1e\xfa", 4);
}

/* A call has 2 to 7 bytes. A uprobe on a call has put int3 over its opcode. */
static inline bool may_follow_call(u64 address)
{
	u8 code[2];
	int size;

	for (size = 2; size <= 7; size++) {
		if (jitprof_read_user(code, u64_to_user_ptr(address - size),
				      sizeof(code)))
			break;
		if (code[0] == 0xcc || (code[0] == 0xe8 && size == 5) ||
		    (code[0] == 0xff && (code[1] & 0x38) == 0x10))
			return true;
	}
	return false;
}

/*
 * At a function's first instruction the frame pointer is still the caller's, so
 * a walk would skip the caller. Returns the return address if the task has hit a
 * uprobe there, or else 0. Code without a frame pointer can push %rbp later on,
 * and then the top of the stack is some other value.
 */
static inline u64 caller_at_uprobe(struct pt_regs *regs, bool wide)
{
	const u8 *instruction = jitprof_uprobe_instruction();
	u64 sp = wide ? regs->sp : (u32)regs->sp, address = 0;

	if (likely(!instruction) || !begins_function(instruction) ||
	    jitprof_read_user(&address, u64_to_user_ptr(sp), wide ? 8 : 4))
		return 0;
	address = undo_uretprobe(address, sp);
	return may_follow_call(address) ? address : 0;
}

static inline void jitprof_walk_user(struct jitprof_sample_record *sample,
				     struct pt_regs *regs, u32 max_frames)
{
	bool wide = jitprof_is_64_bit(regs);
	u64 fp = wide ? regs->bp : (u32)regs->bp;
	u64 caller = caller_at_uprobe(regs, wide);
	u64 ip = regs->ip, lowest = 1;

	if (caller) {
		jitprof_stack_push(sample, &sample->nr_user, ip, max_frames);
		ip = caller;
	}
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
