/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_UNWIND_FRAME_H
#define JITPROF_UNWIND_FRAME_H

#include <linux/jitprof.h>
#include <string.h>

#include "common/types.h"

/* What every kind of unwinding works on. All of it is for x86-64. */

/* Of struct jitprof_stack's. */
enum unwind_register {
	UNWIND_RAX = 0,
	UNWIND_RBX = 3,
	UNWIND_BP = 6,
	UNWIND_SP = 7,
	UNWIND_R13 = 13,
	UNWIND_PC = 16,
};

#define UNWIND_BIT(reg) (1U << (reg))
#define UNWIND_ALL (UNWIND_BIT(JITPROF_STACK_REGS) - 1)
/* rbx, rbp, and r12 to r15 */
#define UNWIND_PRESERVED 0xf048U

struct unwind_frame {
	u64 regs[JITPROF_STACK_REGS];
	u32 known; /* a bit for each */
	bool interrupted; /* its pc is no return address, and may be anywhere */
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

/* Gives 0 for a register that is not known. */
static inline u64 unwind_value(const struct unwind_frame *frame, u32 reg)
{
	return frame->known & UNWIND_BIT(reg) ? frame->regs[reg] : 0;
}

#define UNWIND_CALL_MAX 7

/* Whether a call can end at @end, before which are UNWIND_CALL_MAX bytes. */
static inline bool unwind_call_ends_at(const u8 *end)
{
	static const u8 displacements[] = { 0, 1, 4, 0 };

	for (int size = 2; size <= UNWIND_CALL_MAX; size++) {
		u8 mode = end[1 - size] >> 6, base = end[1 - size] & 7;
		bool has_index = mode != 3 && base == 4;

		if (end[-size] != 0xff || (end[1 - size] >> 3 & 7) != 2 ||
		    (has_index && size == 2))
			continue;
		base = has_index ? end[2 - size] & 7 : base;
		if (size ==
		    2 + has_index +
			    (!mode && base == 5 ? 4 : displacements[mode]))
			return true;
	}
	return end[-5] == 0xe8;
}

#endif
