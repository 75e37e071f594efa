/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _JITPROF_ARCH_ARM64_H
#define _JITPROF_ARCH_ARM64_H

#include <linux/ptrace.h>
#include <linux/stacktrace.h>
#include <linux/uaccess.h>

#include "../stack.h"
#include "../uprobes.h"

#ifndef CONFIG_STACKTRACE
#error "on arm64, jitprof needs a kernel with CONFIG_STACKTRACE"
#endif

/* Frames between a walk and the event, which are saved and then dropped. */
#define HANDLER_FRAMES_MAX 64
/* The address and the link. Frames are saved after them, and so only move down. */
#define FIRST_FRAMES 2

static_assert((FIRST_FRAMES + HANDLER_FRAMES_MAX) * sizeof(u64) <=
	      JITPROF_RAW_MAX);

/* copy_from_user_nofault() checks @dst, which in early 6.1 takes a lock. */
static inline size_t jitprof_read_user(void *dst, const void __user *src,
				       size_t size)
{
	if (!access_ok(src, size))
		return size;
	pagefault_disable();
	size = raw_copy_from_user(dst, src, size);
	pagefault_enable();
	return size;
}

static inline bool jitprof_is_64_bit(struct pt_regs *regs)
{
	return !compat_user_mode(regs);
}

/* The entry code masks pseudo-NMIs too, until it has saved the registers. */
static inline bool jitprof_may_be_entering(struct pt_regs *regs)
{
	return false;
}

/* XPACLRI, which does nothing where there is no pointer authentication. */
static inline u64 strip_signature(u64 address)
{
	register u64 link asm("x30") = address;

	asm("hint #7" : "+r"(link));
	return link;
}

/*
 * Modules can walk only from where they are. That leads through the event's
 * address: an exception leaves a frame record with it, and the made-up registers
 * of a tracepoint or a software event have a return address, and no link.
 */
static inline void jitprof_walk_kernel(struct jitprof_sample_record *sample,
				       struct pt_regs *regs, u32 max_frames)
{
	unsigned long *saved = (unsigned long *)sample->ips + FIRST_FRAMES;
	u32 count = stack_trace_save(saved, max_frames + HANDLER_FRAMES_MAX, 0);
	u64 link = strip_signature(procedure_link_pointer(regs));
	u32 i = 0;

	while (i < count && saved[i] != regs->pc)
		i++;

	jitprof_stack_push(sample, &sample->nr_kernel, regs->pc, max_frames);
	if (link >= PAGE_OFFSET && link < -PAGE_SIZE &&
	    jitprof_stack_push(sample, &sample->nr_kernel, link, max_frames))
		sample->flags |= JITPROF_SAMPLE_KERNEL_LINK;
	while (++i < count && jitprof_stack_push(sample, &sample->nr_kernel,
						 saved[i], max_frames))
		;
}

/* BL, BLR, and BLR with pointer authentication */
static inline bool is_call(u32 instruction)
{
	return (instruction & 0xfc000000) == 0x94000000 ||
	       (instruction & 0xfffffc1f) == 0xd63f0000 ||
	       (instruction & 0xfefff800) == 0xd63f0800;
}

/*
 * A uretprobe puts the address of its trampoline in the link register. A module
 * cannot ask for that address, but it begins a page and follows no call.
 */
static inline bool is_trampoline(u64 address)
{
	__le32 before;

	if (likely(!address || !PAGE_ALIGNED(address)))
		return false;
	return jitprof_read_user(&before,
				 u64_to_user_ptr(address - sizeof(before)),
				 sizeof(before)) ||
	       !is_call(le32_to_cpu(before));
}

/*
 * Returns 0 for a trampoline's address that a frame record has too, or that is
 * left over from a probed function that has returned.
 */
static inline u64 user_link(struct pt_regs *regs)
{
	u64 link = strip_signature(regs->regs[30]);
	struct jitprof_uretprobe probe;

	if (!is_trampoline(link))
		return link;
	if (!jitprof_uretprobe_above(regs->sp, &probe) ||
	    (regs->regs[29] >= regs->sp && regs->regs[29] < probe.entry_sp))
		return 0;
	return probe.return_address;
}

/* Returns the return address that @link, in the frame record at @fp, stands for. */
static inline u64 saved_link(u64 link, u64 fp)
{
	struct jitprof_uretprobe probe;

	link = strip_signature(link);
	if (is_trampoline(link) && jitprof_uretprobe_above(fp + 1, &probe))
		return probe.return_address;
	return link;
}

/* 32-bit code has no one layout of frames, so it gets its address alone. */
static inline void jitprof_walk_user(struct jitprof_sample_record *sample,
				     struct pt_regs *regs, u32 max_frames)
{
	u64 link, lowest = 1;
	struct {
		u64 fp;
		u64 link;
	} record = { regs->regs[29] };

	if (!jitprof_stack_push(sample, &sample->nr_user, regs->pc,
				max_frames) ||
	    !jitprof_is_64_bit(regs))
		return;
	link = user_link(regs);
	if (link && link < TASK_SIZE_MAX &&
	    jitprof_stack_push(sample, &sample->nr_user, link, max_frames))
		sample->flags |= JITPROF_SAMPLE_USER_LINK;

	while (record.fp >= lowest && IS_ALIGNED(record.fp, 8)) {
		u64 fp = record.fp;

		lowest = fp + 1;
		if (jitprof_read_user(&record, u64_to_user_ptr(fp),
				      sizeof(record)) ||
		    !record.link ||
		    !jitprof_stack_push(sample, &sample->nr_user,
					saved_link(record.link, fp),
					max_frames))
			break;
	}
}

static inline void jitprof_copy_regs(struct jitprof_stack *stack,
				     const struct pt_regs *regs)
{
	stack->reserved = 0;
	memcpy(stack->regs, regs->regs, sizeof(regs->regs));
	stack->regs[31] = regs->sp;
	stack->regs[32] = regs->pc;
}

/* The user writes it unseen, so the task's copy is stale. */
static inline unsigned long jitprof_thread_pointer(void)
{
	return read_sysreg(tpidr_el0);
}

#endif /* _JITPROF_ARCH_ARM64_H */
