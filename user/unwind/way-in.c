// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>

#include "unwind/way-in.h"
#include "unwind/x86-decoder.h"

#ifdef __x86_64__

#define FUNCTION_SIZE_MAX (256U << 10)
#define FRAME_SIZE_MAX (1 << 24)
#define UNKNOWN INT32_MIN
#define UNWIND_R11 11

/* The state before an instruction. Depths are in bytes below the stack pointer at the function's start. */
struct state {
	s32 stack_depth;
	s32 frame_depth; /* of the frame pointer */
	/* Where a loop that touches each page of a large frame will leave the stack pointer */
	s32 probe_depth;
	bool is_reached;
};

struct search {
	u64 start;
	u64 size;
	const u8 *code;
	struct state *states; /* by offset */
	GArray *pending; /* the offsets whose states have changed */
	/* The offsets after instructions that do not go on. A jump by a table may lead to any of them. */
	GArray *orphans;
	struct state at_table; /* the state at such a jump */
};

static s32 join(s32 depth, s32 other)
{
	return depth == other ? depth : UNKNOWN;
}

static void reach(struct search *search, u64 offset, struct state state)
{
	struct state *known;

	if (offset >= search->size)
		return;
	known = &search->states[offset];
	if (known->is_reached) {
		state.stack_depth = join(state.stack_depth, known->stack_depth);
		state.frame_depth = join(state.frame_depth, known->frame_depth);
		if (state.stack_depth == known->stack_depth &&
		    state.frame_depth == known->frame_depth)
			return;
	}
	*known = state;
	g_array_append_val(search->pending, offset);
}

static s32 deepen(s32 depth, s64 bytes)
{
	return depth == UNKNOWN || llabs(bytes) > FRAME_SIZE_MAX ||
			       llabs(depth + bytes) > FRAME_SIZE_MAX ?
		       UNKNOWN :
		       (s32)(depth + bytes);
}

/* Returns the depth of the value that a mov or a lea computes. */
static s32 depth_of_source(const struct x86_instruction *instruction,
			   struct state state)
{
	const struct x86_operand *source = &instruction->operands[1];
	bool is_plain = instruction->operation == X86_LEA ?
				!source->has_index :
				instruction->operation == X86_MOV &&
					source->type == X86_REGISTER;

	if (!is_plain || instruction->operands[0].size != sizeof(u64))
		return UNKNOWN;
	if (source->reg == UNWIND_SP)
		return deepen(state.stack_depth, -source->value);
	return source->reg == UNWIND_BP ?
		       deepen(state.frame_depth, -source->value) :
		       UNKNOWN;
}

/* For the register that the instruction writes to, which was at @depth. */
static s32 depth_after(const struct x86_instruction *instruction,
		       struct state state, s32 depth)
{
	const struct x86_operand *amount = &instruction->operands[1];
	s64 bytes = (s32)amount->value;

	if (instruction->operation != X86_SUB &&
	    instruction->operation != X86_ADD)
		return depth_of_source(instruction, state);
	if (amount->type != X86_IMMEDIATE)
		return UNKNOWN;
	return deepen(depth,
		      instruction->operation == X86_SUB ? bytes : -bytes);
}

static s32 stack_depth_after(const struct x86_instruction *instruction,
			     struct state state)
{
	switch (instruction->operation) {
	case X86_CALL:
		return state.stack_depth;
	case X86_PUSH:
		return deepen(state.stack_depth, sizeof(u64));
	case X86_POP:
		return deepen(state.stack_depth, -(s64)sizeof(u64));
	default:
		return instruction->written & UNWIND_BIT(UNWIND_SP) ?
			       depth_after(instruction, state,
					   state.stack_depth) :
			       state.stack_depth;
	}
}

static struct state state_after(const struct x86_instruction *instruction,
				struct state before)
{
	struct state after = before;

	after.stack_depth = stack_depth_after(instruction, before);
	if (instruction->written & UNWIND_BIT(UNWIND_BP))
		after.frame_depth = depth_of_source(instruction, before);
	if (instruction->written & UNWIND_BIT(UNWIND_R11))
		after.probe_depth =
			depth_after(instruction, before, before.probe_depth);
	return after;
}

/* The loop lowers the stack pointer, touches the page, and compares the stack pointer with r11. */
static bool ends_probing(const struct search *search, u64 offset, u64 target,
			 struct state state)
{
	return state.probe_depth != UNKNOWN && target < offset && offset >= 3 &&
	       !memcmp(search->code + offset - 3, "\x4c\x39\xdc", 3);
}

static void follow(struct search *search, u64 offset)
{
	const struct x86_instruction *instruction =
		x86_decode(search->code + offset, search->size - offset,
			   search->start + offset);
	struct state state = search->states[offset];
	u64 next, target;

	if (!instruction)
		return;
	next = offset + instruction->size;
	target = instruction->operands[0].value - search->start;
	state = state_after(instruction, state);

	switch (instruction->operation) {
	case X86_BRANCH:
		if (ends_probing(search, offset, target, state))
			state.stack_depth = state.probe_depth;
		else
			reach(search, target, state);
		reach(search, next, state);
		break;
	case X86_JMP:
		if (instruction->operands[0].type == X86_IMMEDIATE)
			reach(search, target, state);
		else if (state.frame_depth != UNKNOWN)
			search->at_table = state;
		__attribute__((fallthrough));
	case X86_RET:
	case X86_TRAP:
		g_array_append_val(search->orphans, next);
		break;
	default:
		reach(search, next, state);
	}
}

static u64 take_last(GArray *offsets)
{
	u64 last = g_array_index(offsets, u64, offsets->len - 1);

	g_array_set_size(offsets, offsets->len - 1);
	return last;
}

static void follow_all(struct search *search)
{
	reach(search, 0, (struct state){ 0, UNKNOWN, UNKNOWN, true });
	while (search->pending->len ||
	       (search->at_table.is_reached && search->orphans->len)) {
		u64 orphan;

		if (search->pending->len) {
			follow(search, take_last(search->pending));
			continue;
		}
		orphan = take_last(search->orphans);
		if (orphan < search->size && !search->states[orphan].is_reached)
			reach(search, orphan, search->at_table);
	}
}

static bool read_all(read_code_fn *read, void *context, u64 start, u8 *code,
		     u64 size)
{
	size_t got = 1;

	for (u64 done = 0; done < size && got; done += got)
		got = read(context, start + done, code + done,
			   MIN(size - done, WAY_OUT_READ_MAX));
	return got;
}

s64 way_in_frame_pointer(read_code_fn *read, void *context, u64 start, u64 size,
			 u64 pc)
{
	g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(u64));
	g_autoptr(GArray) orphans = g_array_new(FALSE, FALSE, sizeof(u64));
	g_autofree u8 *code = NULL;
	struct state state, *states;

	if (size > FUNCTION_SIZE_MAX || pc - start >= size)
		return -1;
	code = g_malloc(size);
	if (!read_all(read, context, start, code, size))
		return -1;
	states = g_new0(struct state, size);
	follow_all(&(struct search){ start, size, code, states, pending,
				     orphans });

	state = states[pc - start];
	g_free(states);
	if (!state.is_reached || state.stack_depth == UNKNOWN ||
	    state.frame_depth == UNKNOWN)
		return -1;
	return MAX(state.stack_depth - state.frame_depth, -1);
}

#else

s64 way_in_frame_pointer(read_code_fn *read, void *context, u64 start, u64 size,
			 u64 pc)
{
	return -1;
}

#endif
