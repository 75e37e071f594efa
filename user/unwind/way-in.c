// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>

#include "unwind/depths.h"
#include "unwind/way-in.h"

#ifdef __x86_64__

#define FUNCTION_SIZE_MAX (256U << 10)

/* The state before an instruction */
struct state {
	struct depths depths;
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

static void reach(struct search *search, u64 offset, struct state state)
{
	struct state *known;

	if (offset >= search->size)
		return;
	known = &search->states[offset];
	if (known->is_reached) {
		state.depths.stack =
			depth_join(state.depths.stack, known->depths.stack);
		state.depths.frame =
			depth_join(state.depths.frame, known->depths.frame);
		if (state.depths.stack == known->depths.stack &&
		    state.depths.frame == known->depths.frame)
			return;
	}
	*known = state;
	g_array_append_val(search->pending, offset);
}

/* The loop lowers the stack pointer, touches the page, and compares the stack pointer with r11. */
static bool ends_probing(const struct search *search, u64 offset, u64 target,
			 struct state state)
{
	return state.depths.probe != DEPTH_UNKNOWN && target < offset &&
	       offset >= 3 &&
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
	state.depths = depths_after(instruction, state.depths);

	switch (instruction->operation) {
	case X86_BRANCH:
		if (ends_probing(search, offset, target, state))
			state.depths.stack = state.depths.probe;
		else
			reach(search, target, state);
		reach(search, next, state);
		break;
	case X86_JMP:
		if (instruction->operands[0].type == X86_IMMEDIATE)
			reach(search, target, state);
		else if (state.depths.frame != DEPTH_UNKNOWN)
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
	reach(search, 0, (struct state){ DEPTHS_AT_START, true });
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
	if (!state.is_reached || state.depths.stack == DEPTH_UNKNOWN ||
	    state.depths.frame == DEPTH_UNKNOWN)
		return -1;
	return MAX(state.depths.stack - state.depths.frame, -1);
}

#else

s64 way_in_frame_pointer(read_code_fn *read, void *context, u64 start, u64 size,
			 u64 pc)
{
	return -1;
}

#endif
