// SPDX-License-Identifier: GPL-2.0-only

#include "unwind/no-data.h"

/* How far into a frame a return address is looked for. */
#define FRAME_SIZE_MAX 4096

/* Returns 0 for a word outside the stack's copy, without setting @stack->ran_out. */
static u64 word_at(const struct unwind_stack *stack, u64 addr)
{
	struct unwind_stack own = { stack->copy };
	u64 word;

	return unwind_read(&own, addr, &word) ? word : 0;
}

static bool has_code_address_at(const struct walk_space *space,
				const struct unwind_stack *stack, u64 addr)
{
	return space->is_code(space->context, word_at(stack, addr));
}

/*
 * Reading code is slow. A frame pointer that points into the stack is right if no return
 * address lies between it and the stack pointer, as holds for most callers.
 */
static bool is_beyond_doubt(const struct walk_space *space,
			    const struct unwind_stack *stack, u64 sp, u64 bp)
{
	if (bp - sp > FRAME_SIZE_MAX)
		return false;
	for (u64 at = sp; at < bp; at += 8) {
		if (has_code_address_at(space, stack, at))
			return false;
	}
	return true;
}

/*
 * On-stack replacement in .NET keeps a method's first frame, and puts the optimized frame below
 * it, as if the patchpoint had called the optimized code. The new frame copies the old frame's
 * saved frame pointer, so the chain skips the old frame's return address. That address lies
 * beside the original saved frame pointer.
 */
static bool pass_replaced(const struct walk_space *space,
			  const struct unwind_stack *stack,
			  struct unwind_frame *frame)
{
	u64 bp = unwind_value(frame, UNWIND_BP), sp = frame->regs[UNWIND_SP];
	u64 end = stack->copy->regs[UNWIND_SP] + stack->copy->size;

	for (u64 at = sp; at < MIN(bp, end); at += 8) {
		if (word_at(stack, at) == bp &&
		    has_code_address_at(space, stack, at + 8)) {
			frame_jump(frame, word_at(stack, at + 8), at + 16, bp);
			return true;
		}
	}
	return false;
}

enum no_data_step no_data_step(const struct walk_space *space,
			       struct unwind_stack *stack,
			       struct unwind_frame *frame)
{
	u64 sp = frame->regs[UNWIND_SP], bp = unwind_value(frame, UNWIND_BP);
	const struct way_out *way;
	const struct site *site;

	if (!frame->interrupted && is_beyond_doubt(space, stack, sp, bp))
		return NO_DATA_FRAME_POINTER;
	site = sites_at(space->sites, space->read_code, space->context,
			frame->regs[UNWIND_PC], frame->interrupted);
	/* Most frames have stale return addresses in them, so doubt would cut most of an import's stacks. */
	if (!site)
		return frame->interrupted && !space->is_imported &&
				       !is_beyond_doubt(space, stack, sp, bp) ?
			       NO_DATA_UNREAD :
			       NO_DATA_FRAME_POINTER;
	if (site->is_patchpoint && pass_replaced(space, stack, frame))
		return NO_DATA_REPLACED;

	/*
	 * If the instructions and the frame pointer agree, use the frame pointer, which can
	 * also go on past the end of the copy.
	 */
	way = &site->way_out;
	if (!way->is_known || (way->return_address.kind == VALUE_ON_STACK &&
			       sp + way->return_address.at == bp + 8))
		return NO_DATA_FRAME_POINTER;
	return way_out_take(way, stack, frame) ? NO_DATA_STEPPED : NO_DATA_LOST;
}
