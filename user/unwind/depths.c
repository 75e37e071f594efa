// SPDX-License-Identifier: GPL-2.0-only

#include <stdlib.h>

#include "unwind/depths.h"
#include "unwind/frame.h"

#define FRAME_SIZE_MAX (1 << 24)
#define UNWIND_R11 11

static s32 deepen(s32 depth, s64 bytes)
{
	return depth == DEPTH_UNKNOWN || llabs(bytes) > FRAME_SIZE_MAX ||
			       llabs(depth + bytes) > FRAME_SIZE_MAX ?
		       DEPTH_UNKNOWN :
		       (s32)(depth + bytes);
}

/* Returns the depth of the value that a mov or a lea computes. */
static s32 depth_of_source(const struct x86_instruction *instruction,
			   struct depths depths)
{
	const struct x86_operand *source = &instruction->operands[1];
	bool is_plain = instruction->operation == X86_LEA ?
				!source->has_index :
				instruction->operation == X86_MOV &&
					source->type == X86_REGISTER;

	if (!is_plain || instruction->operands[0].size != sizeof(u64))
		return DEPTH_UNKNOWN;
	if (source->reg == UNWIND_SP)
		return deepen(depths.stack, -source->value);
	return source->reg == UNWIND_BP ? deepen(depths.frame, -source->value) :
					  DEPTH_UNKNOWN;
}

/* For the register that the instruction writes to, which was at @depth. */
static s32 depth_after(const struct x86_instruction *instruction,
		       struct depths depths, s32 depth)
{
	const struct x86_operand *amount = &instruction->operands[1];
	s64 bytes = (s32)amount->value;

	if (instruction->operation != X86_SUB &&
	    instruction->operation != X86_ADD)
		return depth_of_source(instruction, depths);
	if (amount->type != X86_IMMEDIATE)
		return DEPTH_UNKNOWN;
	return deepen(depth,
		      instruction->operation == X86_SUB ? bytes : -bytes);
}

static s32 stack_depth_after(const struct x86_instruction *instruction,
			     struct depths depths)
{
	switch (instruction->operation) {
	case X86_CALL:
		return depths.stack;
	case X86_PUSH:
		return deepen(depths.stack, sizeof(u64));
	case X86_POP:
		return deepen(depths.stack, -(s64)sizeof(u64));
	case X86_LEAVE:
		return deepen(depths.frame, -(s64)sizeof(u64));
	default:
		return instruction->written & UNWIND_BIT(UNWIND_SP) ?
			       depth_after(instruction, depths, depths.stack) :
			       depths.stack;
	}
}

struct depths depths_after(const struct x86_instruction *instruction,
			   struct depths before)
{
	struct depths after = before;

	after.stack = stack_depth_after(instruction, before);
	if (instruction->written & UNWIND_BIT(UNWIND_BP))
		after.frame = depth_of_source(instruction, before);
	if (instruction->written & UNWIND_BIT(UNWIND_R11))
		after.probe = depth_after(instruction, before, before.probe);
	return after;
}
