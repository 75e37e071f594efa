/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_UNWIND_FRAME_H
#define JITPROF_UNWIND_FRAME_H

#include <linux/jitprof.h>
#include <string.h>

/*
 * The frame and the stack copy that every kind of unwinding works on. The headers in arch/
 * define all that depends on the processor:
 *
 *   UNWIND_MACHINE         the processor's number in ELF
 *   UNWIND_HAS_LINK        a call leaves its return address in a register, UNWIND_RETURN
 *   UNWIND_CODE_ALIGNMENT  every instruction's address is a multiple of this
 *   enum unwind_register   the registers of struct jitprof_stack that we need by name
 *   unwind_set             a set of registers, with a bit for each
 *   UNWIND_PRESERVED       the registers that a call preserves
 *   UNWIND_PERF_REGS       perf's mask for all registers; unwind_perf_register() gives their order
 *   unwind_strip()         takes the signature off a return address
 *   unwind_call_ends_at()  whether a call ends at a pointer; reads UNWIND_CALL_MAX bytes back
 *   unwind_nop_ends_at()   whether a nop ends at a pointer
 *   unwind_is_landing_pad()  whether an instruction needs the unwind rule of the next
 *   UNWIND_SIGNAL_RETURN   the code that signal handlers return to, if it has no unwind data
 *   UNWIND_SIGNAL_REGS     the offset of the saved registers from that code's stack pointer;
 *                          unwind_signal_register() gives their order
 */
#ifdef __aarch64__
#include "unwind/arch/arm64.h"
#else
#include "unwind/arch/x86_64.h"
#endif

#define UNWIND_BIT(reg) ((unwind_set)1 << (reg))
#define UNWIND_ALL (UNWIND_BIT(JITPROF_STACK_REGS) - 1)

struct unwind_frame {
	u64 regs[JITPROF_STACK_REGS];
	unwind_set known; /* the registers whose values are known */
	bool interrupted; /* the pc is not a return address, and may be anywhere */
};

struct unwind_stack {
	const struct jitprof_stack *copy;
	bool ran_out; /* a read has gone past the end */
};

static inline bool unwind_read(struct unwind_stack *stack, u64 addr, u64 *ret)
{
	u64 offset = addr - stack->copy->regs[UNWIND_SP];

	if (offset < stack->copy->size && stack->copy->size - offset >= 8) {
		memcpy(ret, stack->copy->data + offset, 8);
		return true;
	}
	stack->ran_out |= offset < 2 * JITPROF_STACK_MAX;
	return false;
}

/* Replaces @frame with its caller, of which only these three registers are known. */
static inline void frame_jump(struct unwind_frame *frame, u64 pc, u64 sp,
			      u64 bp)
{
	frame->regs[UNWIND_PC] = pc;
	frame->regs[UNWIND_SP] = sp;
	frame->regs[UNWIND_BP] = bp;
	frame->known = UNWIND_BIT(UNWIND_PC) | UNWIND_BIT(UNWIND_SP) |
		       UNWIND_BIT(UNWIND_BP);
	frame->interrupted = false;
}

/* Gives 0 for a register that is not known. */
static inline u64 unwind_value(const struct unwind_frame *frame, u32 reg)
{
	return frame->known & UNWIND_BIT(reg) ? frame->regs[reg] : 0;
}

#endif
