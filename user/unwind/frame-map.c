// SPDX-License-Identifier: GPL-2.0-only
/*
 * The code may have no symbols. So functions are also taken to begin where a call leads, where code
 * takes an address, and where a prologue follows a call. The code that no path reaches from there is a further function, or else a case of a
 * jump table. Each such guess is followed as a trial, which is undone if it contradicts itself: every
 * return must find the stack pointer where the function began, and paths must agree where they meet.
 */

#include <glib.h>

#include "base/search.h"
#include "unwind/depths.h"
#include "unwind/frame-map.h"

/* Where the caller's frame pointer is, if it has not been pushed to some depth */
#define CALLERS_IN_REGISTER 0
#define CALLERS_LOST (-1)
#define CALLERS_NONE (-2) /* a new thread has no caller */

struct state {
	struct depths depths;
	s32 callers;
};

/* The instructions from @start up to @end have the same state. */
struct stretch {
	u32 start;
	u32 end;
	struct state state;
};

struct frame_map {
	u64 addr;
	GArray *stretches;
};

void frame_map_destroy(struct frame_map *map)
{
	g_array_unref(map->stretches);
	g_free(map);
}

struct rule *frame_map_rule(const struct frame_map *map, u64 addr)
{
	const struct stretch *all = (const void *)map->stretches->data;
	u64 offset = addr - map->addr;
	size_t n = COUNT_UP_TO(map->stretches->len, i, all[i].start, offset);
	const struct state *state;
	struct rule *rule;
	bool by_stack;

	if (!n || offset >= all[n - 1].end)
		return NULL;
	state = &all[n - 1].state;
	by_stack = state->depths.stack != DEPTH_UNKNOWN;
	if (state->callers == CALLERS_NONE) {
		rule = rule_from_depth(UNWIND_SP, 0, 0);
		rule->is_root = true;
		return rule;
	}
	if (!by_stack && state->depths.frame == DEPTH_UNKNOWN)
		return NULL;
	return rule_from_depth(by_stack ? UNWIND_SP : UNWIND_BP,
			       by_stack ? state->depths.stack :
					  state->depths.frame,
			       MAX(state->callers, 0));
}

#ifdef __x86_64__

#define AT_START ((struct state){ DEPTHS_AT_START, CALLERS_IN_REGISTER })
/* These limit the search for a callee's end. */
#define CALLEE_INSTRUCTIONS_MAX 64
#define CALLEE_NESTING_MAX 2
/* Trials that fail could otherwise take time with the square of the code's size. */
#define STEPS_PER_BYTE 2
#define STEPS_MIN 1024

struct place {
	struct state state;
	u8 size; /* of the instruction here, once a path has reached it; or 0 */
	bool is_start; /* of a function */
};

struct callee {
	u8 asked;
	u8 never_returns;
};

struct path {
	u32 offset;
	struct state state;
};

struct change {
	u32 offset;
	struct place before;
};

struct analysis {
	const u8 *code;
	u32 size;
	u64 addr;
	struct place *places; /* by offset */
	GArray *pending; /* the paths of the current trial */
	GArray *after_calls; /* paths that hold only if a call returns */
	GArray *changes; /* since the outermost trial began */
	GHashTable *tables; /* the set of offsets of jumps through a table */
	u64 steps_left;
	struct callee *callees; /* by offset */
	bool has_returned; /* a path has come to a return with a known stack pointer */
};

static const struct x86_instruction *decode(const struct analysis *all,
					    u64 offset)
{
	return offset < all->size ?
		       x86_decode(all->code + offset, all->size - offset,
				  all->addr + offset) :
		       NULL;
}

/* Returns the offset that a call or a jump leads to. It is past the code if the target is elsewhere or unknown. */
static u64 target_of(const struct analysis *all,
		     const struct x86_instruction *instruction)
{
	const struct x86_operand *operand = instruction->operands;

	return operand->type == X86_IMMEDIATE ? operand->value - all->addr :
						UINT64_MAX;
}

/* "lea REGISTER, [rip + DISTANCE]" has seven bytes, of which the third selects rip. */
static void find_starts(struct analysis *all)
{
	for (u32 offset = 0; offset < all->size;) {
		const struct x86_instruction *each = decode(all, offset);
		u64 start = UINT64_MAX;

		if (each && each->operation == X86_CALL)
			start = target_of(all, each);
		else if (each && each->operation == X86_LEA &&
			 each->size == 7 && (all->code[offset + 2] & 0xc7) == 5)
			start = offset + each->size + each->operands[1].value;
		if (start < all->size)
			all->places[start].is_start = true;
		offset += each ? each->size : 1;
	}
}

/*
 * Recognizes the likes of abort() and __stack_chk_fail(), which run straight into a trap. Each answer is
 * kept, with a bit for each @nesting.
 */
/* NOLINTNEXTLINE(misc-no-recursion): @nesting bounds it */
static bool never_returns(struct analysis *all, u64 start, int nesting)
{
	u64 offset = start;
	u8 bit = 1U << nesting;

	if (start >= all->size)
		return false;
	for (int i = 0; !(all->callees[start].asked & bit) && all->steps_left &&
			i < CALLEE_INSTRUCTIONS_MAX;
	     i++) {
		const struct x86_instruction *each = decode(all, offset);

		all->steps_left--;
		if (!each || each->operation == X86_RET ||
		    each->operation == X86_JMP || each->operation == X86_BRANCH)
			break;
		offset += each->size;
		if (each->operation == X86_TRAP ||
		    (each->operation == X86_CALL && nesting &&
		     never_returns(all, target_of(all, each), nesting - 1))) {
			all->callees[start].never_returns |= bit;
			break;
		}
	}
	all->callees[start].asked |= bit;
	return all->callees[start].never_returns & bit;
}

static bool is_frame_pointer(const struct x86_operand *operand)
{
	return operand->type == X86_REGISTER && operand->reg == UNWIND_BP;
}

static struct state state_after(const struct x86_instruction *instruction,
				struct state before)
{
	struct state after = { depths_after(instruction, before.depths),
			       before.callers };
	const struct x86_operand *operands = instruction->operands;
	bool is_written = instruction->written & UNWIND_BIT(UNWIND_BP);

	if (before.callers > 0 && is_written &&
	    (instruction->operation == X86_POP ||
	     instruction->operation == X86_LEAVE) &&
	    after.depths.stack == before.callers - 8)
		after.callers = CALLERS_IN_REGISTER;
	else if (before.callers != CALLERS_IN_REGISTER)
		return after;
	else if (instruction->operation == X86_PUSH &&
		 is_frame_pointer(operands))
		after.callers = MAX(after.depths.stack, CALLERS_LOST);
	else if (is_written)
		after.callers = CALLERS_LOST;
	return after;
}

/* A path that comes to another function's start is a tail call, or has run past a call that never returns. */
static void add_path(struct analysis *all, GArray *paths, u64 offset,
		     struct state state)
{
	if (offset < all->size && !all->places[offset].is_start)
		g_array_append_vals(paths, &(struct path){ offset, state }, 1);
}

/* Returns false if a function that left now would not have restored the two pointers. */
static bool may_leave(struct state state)
{
	return state.callers == CALLERS_NONE ||
	       state.depths.stack == DEPTH_UNKNOWN ||
	       (!state.depths.stack && state.callers == CALLERS_IN_REGISTER);
}

/* In clone(), the new thread runs on after "syscall; test eax, eax; jnz", and clears the frame pointer. */
static bool begins_thread(const struct analysis *all, u32 offset)
{
	const u8 *code = all->code + offset;

	return offset >= 6 && all->size - offset >= 2 &&
	       !memcmp(code - 6, "\x0f\x05\x85\xc0\x75", 5) &&
	       !memcmp(code, "\x31\xed", 2);
}

/* Adds the paths that lead on from an instruction. Returns false for a contradiction. */
static bool go_on(struct analysis *all, u32 offset, struct state state,
		  const struct x86_instruction *instruction)
{
	u64 next = offset + instruction->size;
	u64 target = target_of(all, instruction);
	enum x86_operation operation = instruction->operation;

	all->has_returned |= operation == X86_RET && !state.depths.stack;
	state = operation == X86_RET ? state : state_after(instruction, state);
	if (state.depths.stack < 0 && !may_leave(state))
		return false;
	if (operation == X86_RET ||
	    (operation == X86_JMP && target < all->size &&
	     all->places[target].is_start))
		return may_leave(state);
	if (operation == X86_JMP &&
	    instruction->operands->type != X86_IMMEDIATE && state.depths.stack)
		g_hash_table_add(all->tables, GUINT_TO_POINTER(offset));
	if (operation == X86_JMP || operation == X86_BRANCH)
		add_path(all, all->pending, target, state);

	if (operation == X86_CALL &&
	    !never_returns(all, target, CALLEE_NESTING_MAX))
		add_path(all, all->after_calls, next, state);
	else if (operation != X86_CALL && operation != X86_JMP &&
		 operation != X86_TRAP)
		add_path(all, all->pending, next, state);
	return true;
}

/* Paths may differ in their stack pointers only after alloca(), which needs a frame pointer. */
static bool join(struct state *state, struct state known)
{
	struct depths *depths = &state->depths;
	bool differs = depths->stack != known.depths.stack &&
		       depths->stack != DEPTH_UNKNOWN &&
		       known.depths.stack != DEPTH_UNKNOWN;

	depths->stack = depth_join(depths->stack, known.depths.stack);
	depths->frame = depth_join(depths->frame, known.depths.frame);
	depths->probe = depth_join(depths->probe, known.depths.probe);
	if (state->callers != known.callers)
		state->callers = CALLERS_LOST;
	return !differs || depths->frame != DEPTH_UNKNOWN;
}

/* Returns false for a contradiction. */
static bool step(struct analysis *all, struct path path)
{
	struct place *place = &all->places[path.offset];
	const struct x86_instruction *instruction;

	if (begins_thread(all, path.offset))
		path.state.callers = CALLERS_NONE;
	if (!all->steps_left ||
	    (place->size && !join(&path.state, place->state)))
		return false;
	all->steps_left--;
	if (place->size &&
	    !memcmp(&path.state, &place->state, sizeof(path.state)))
		return true;
	instruction = decode(all, path.offset);
	if (!instruction)
		return true;
	g_array_append_vals(all->changes,
			    &(struct change){ path.offset, *place }, 1);
	place->state = path.state;
	place->size = instruction->size;
	return go_on(all, path.offset, path.state, instruction);
}

static struct path take_last(GArray *paths)
{
	struct path last = g_array_index(paths, struct path, paths->len - 1);

	g_array_set_size(paths, paths->len - 1);
	return last;
}

static void undo(struct analysis *all, guint kept)
{
	for (guint i = all->changes->len; i > kept; i--) {
		const struct change *change =
			&g_array_index(all->changes, struct change, i - 1);

		all->places[change->offset] = change->before;
		if (!change->before.size)
			g_hash_table_remove(all->tables,
					    GUINT_TO_POINTER(change->offset));
	}
	g_array_set_size(all->changes, kept);
}

/* Follows @first up to the next calls. Returns false, and changes nothing, for a contradiction. */
static bool try_up_to_calls(struct analysis *all, struct path first)
{
	guint changes = all->changes->len, calls = all->after_calls->len;
	bool holds = step(all, first);

	while (holds && all->pending->len)
		holds = step(all, take_last(all->pending));
	if (holds)
		return true;
	undo(all, changes);
	g_array_set_size(all->pending, 0);
	g_array_set_size(all->after_calls, calls);
	return false;
}

/*
 * A contradiction after a call shows that the call does not return. If the start itself is a guess, then the
 * contradiction may as well show that the guess is wrong, so a strict trial fails.
 */
static bool try_all(struct analysis *all, struct path first, bool is_strict)
{
	bool holds = try_up_to_calls(all, first);

	while (holds && all->after_calls->len)
		holds = try_up_to_calls(all, take_last(all->after_calls)) ||
			!is_strict;
	g_array_set_size(all->after_calls, 0);
	return holds;
}

/* Keeps what the trial has found, if it holds. */
static bool follow(struct analysis *all, struct path first, bool is_strict)
{
	bool holds = try_all(all, first, is_strict);

	if (!holds)
		undo(all, 0);
	g_array_set_size(all->changes, 0);
	return holds;
}

/* Compilers pad with nop, of any length, or with int3. Linkers may pad with zeros. */
static bool is_padding(const u8 *code, u32 size)
{
	while (size > 1 && (*code == 0x66 || *code == 0x2e)) {
		code++;
		size--;
	}
	return *code == 0x90 || *code == 0xcc || !*code ||
	       (size > 1 && code[0] == 0x0f && code[1] == 0x1f);
}

/*
 * A call may be to a function that never returns, such as exit(). What follows is then another function. The
 * rest of a caller cannot pass for one, since it takes more off the stack than it puts there.
 */
static void find_starts_after_calls(struct analysis *all)
{
	bool follows_call = false;

	for (u32 offset = 0; offset < all->size;) {
		const struct x86_instruction *each = decode(all, offset);
		enum x86_operation operation = each ? each->operation :
						      X86_TRAP;
		u32 size = each ? each->size : 1;

		if (is_padding(all->code + offset, size)) {
			offset += size;
			continue;
		}
		if (follows_call && !all->places[offset].is_start) {
			bool holds;

			all->has_returned = false;
			holds = try_all(all, (struct path){ offset, AT_START },
					true);
			undo(all, 0);
			all->places[offset].is_start = holds &&
						       all->has_returned;
		}
		follows_call = operation == X86_CALL;
		offset += size;
	}
}

/* A case follows its jump table's jump, with no other function between the two. */
static void try_unreached(struct analysis *all)
{
	const struct state *at_table = NULL;

	for (u32 offset = 0; offset < all->size;) {
		const struct place *place = &all->places[offset];
		const struct x86_instruction *each = decode(all, offset);
		u32 size = each ? each->size : 1;

		if (place->is_start)
			at_table = NULL;
		if (each && !place->size &&
		    !is_padding(all->code + offset, size) &&
		    !(at_table &&
		      follow(all, (struct path){ offset, *at_table }, true)) &&
		    follow(all, (struct path){ offset, AT_START }, at_table))
			at_table = NULL;
		if (g_hash_table_contains(all->tables,
					  GUINT_TO_POINTER(offset)))
			at_table = &place->state;
		offset += size;
	}
}

static void gather(const struct analysis *all, GArray *stretches)
{
	struct stretch *last = NULL;

	for (u32 offset = 0; offset < all->size; offset++) {
		const struct place *place = &all->places[offset];
		struct stretch next = { offset, offset + place->size,
					place->state };

		if (!place->size)
			continue;
		if (last && last->end == offset &&
		    !memcmp(&last->state, &next.state, sizeof(next.state))) {
			last->end = next.end;
			continue;
		}
		g_array_append_val(stretches, next);
		last = &g_array_index(stretches, struct stretch,
				      stretches->len - 1);
	}
}

static void map_code(const u8 *code, u32 size, u64 addr, const GArray *starts,
		     GArray *stretches)
{
	g_autoptr(GArray) pending =
		g_array_new(FALSE, FALSE, sizeof(struct path));
	g_autoptr(GArray) after_calls =
		g_array_new(FALSE, FALSE, sizeof(struct path));
	g_autoptr(GArray) changes =
		g_array_new(FALSE, FALSE, sizeof(struct change));
	g_autoptr(GHashTable) tables = g_hash_table_new(NULL, NULL);
	struct place *places = g_new0(struct place, size);
	struct analysis all = {
		code,	 size,	  addr,
		places,	 pending, after_calls,
		changes, tables,  (u64)STEPS_PER_BYTE * size + STEPS_MIN
	};

	all.callees = g_new0(struct callee, size);
	for (guint i = 0; i < starts->len; i++) {
		u64 offset = g_array_index(starts, u64, i) - addr;

		if (offset < size)
			places[offset].is_start = true;
	}
	find_starts(&all);
	find_starts_after_calls(&all);
	for (u32 offset = 0; offset < size; offset++) {
		if (places[offset].is_start)
			follow(&all, (struct path){ offset, AT_START }, false);
	}
	try_unreached(&all);
	gather(&all, stretches);
	g_free(all.callees);
	g_free(places);
}

#else

static void map_code(const u8 *code, u32 size, u64 addr, const GArray *starts,
		     GArray *stretches)
{
}

#endif

struct frame_map *frame_map_create(const u8 *code, u32 size, u64 addr,
				   const GArray *starts)
{
	struct frame_map *map = g_new(struct frame_map, 1);

	*map = (struct frame_map){ addr, g_array_new(FALSE, FALSE,
						     sizeof(struct stretch)) };
	map_code(code, size, addr, starts, map->stretches);
	return map;
}
