// SPDX-License-Identifier: GPL-2.0-only
/*
 * Code that keeps a frame pointer still has none in its prologue and epilogue, and JITs leave
 * it out of stubs, bytecode handlers and small functions. The frame pointer is then the
 * caller's, and following it would skip that caller.
 *
 * So each path from the instruction is followed, with the stack pointer and with the origin of
 * each value that moves between the registers and the stack. The first path to reach one of
 * these decides:
 *
 *   mov rsp, rbp       The frame is complete, so the frame pointer is right.
 *   mov rbp, rsp       The frame is being built. The return address is above the new rbp.
 *   ret, a tail call   The return address is on top of the stack.
 */

#include <stdlib.h>

#include "unwind/way-out.h"

static bool fetch(struct unwind_stack *stack, const struct unwind_frame *frame,
		  struct whereabouts value, u64 *ret)
{
	if (value.kind == VALUE_ON_STACK)
		return unwind_read(stack, frame->regs[UNWIND_SP] + value.at,
				   ret);
	*ret = unwind_value(frame, value.at);
	return true;
}

bool way_out_take(const struct way_out *way, struct unwind_stack *stack,
		  struct unwind_frame *frame)
{
	u64 pc, bp;

	if (!fetch(stack, frame, way->return_address, &pc) ||
	    !fetch(stack, frame, way->frame_pointer, &bp))
		return false;
	frame_jump(frame, pc, frame->regs[UNWIND_SP] + way->frame_size, bp);
	return true;
}

#ifdef __x86_64__

#include <glib.h>

#include "unwind/x86-decoder.h"

/* Limits: of all paths together, of a path into a callee, and of what a path has stored */
#define INSTRUCTIONS_MAX 400
#define CALLEE_INSTRUCTIONS_MAX 48
#define PATHS_MAX 32
#define STORES_MAX 12
/*
 * The stack pointer's value after a change that we cannot follow. It is far from all known
 * offsets.
 */
#define SP_LOST (-(1 << 28))
#define OFFSET_MAX (1 << 18)

struct store {
	s32 at;
	struct whereabouts value;
};

struct path {
	u64 pc;
	s32 sp; /* relative to the stack pointer at the first instruction */
	struct whereabouts regs[X86_REGISTERS];
	struct store stores[STORES_MAX]; /* the latest ones, in a ring */
	u32 nr_stores;
	bool has_called;
	s32 call_sp; /* the highest @sp at any of the path's calls */
	bool has_added; /* its last instruction added two registers, as for a jump table */
	u32 callee_budget; /* if it is not 0, the path is inside a callee */
};

struct search {
	read_code_fn *read;
	void *context;
	u64 code_addr;
	size_t code_size;
	u8 code[WAY_OUT_READ_MAX];
	struct path waiting[PATHS_MAX];
	u32 nr_waiting;
	u64 targets[INSTRUCTIONS_MAX]; /* of the jumps that have been taken */
	u32 nr_targets;
	bool is_over;
	struct way_out result;
	/*
	 * A jump through a register may be a tail call. This result counts if no path says
	 * otherwise.
	 */
	struct way_out if_tail_call;
	s32 pushed;
	bool needs_frame; /* some path has made a call or used a jump table */
};

/* Returns -1 unless @operand is a whole general register. */
static int register_in(const struct x86_operand *operand)
{
	return operand->type == X86_REGISTER && operand->size == 8 ?
		       operand->reg :
		       -1;
}

static bool is_offset_from(const struct x86_operand *operand, int base)
{
	return operand->type == X86_MEMORY && operand->reg == base &&
	       !operand->has_index && llabs(operand->value) < OFFSET_MAX;
}

static struct whereabouts load(const struct path *path, s32 at)
{
	for (u32 age = 1; age <= MIN(path->nr_stores, STORES_MAX); age++) {
		const struct store *store =
			&path->stores[(path->nr_stores - age) % STORES_MAX];

		if (store->at == at)
			return store->value;
	}
	return (struct whereabouts){ at < 0 ? VALUE_LOST : VALUE_ON_STACK, at };
}

static void store(struct path *path, s32 at, struct whereabouts value)
{
	path->stores[path->nr_stores++ % STORES_MAX] =
		(struct store){ at, value };
}

static void push(struct path *path, struct whereabouts value)
{
	path->sp -= 8;
	store(path, path->sp, value);
}

static struct whereabouts value_of(const struct path *path,
				   const struct x86_operand *operand)
{
	if (register_in(operand) >= 0)
		return path->regs[register_in(operand)];
	if (operand->size == 8 && is_offset_from(operand, UNWIND_SP))
		return load(path, path->sp + (s32)operand->value);
	return (struct whereabouts){ VALUE_LOST };
}

static void set_register(struct path *path, int number,
			 struct whereabouts value)
{
	if (number == UNWIND_SP) {
		path->sp = SP_LOST;
		path->nr_stores = 0;
	} else if (number >= 0) {
		path->regs[number] = value;
	}
}

/*
 * After a call that never returns, a path may have run on into data or the next function. Such
 * a path takes the word at the call's stack pointer, perhaps an argument, for the return
 * address.
 */
static bool may_have_strayed(const struct path *path,
			     struct whereabouts return_address)
{
	return path->has_called && (return_address.kind != VALUE_ON_STACK ||
				    return_address.at <= path->call_sp);
}

static struct way_out leaving_by(const struct path *path, s32 at,
				 struct whereabouts frame_pointer)
{
	struct whereabouts return_address = load(path, at);
	bool is_on_stack = return_address.kind == VALUE_ON_STACK;

	if (may_have_strayed(path, return_address))
		return (struct way_out){ 0 };
	return (struct way_out){ return_address.kind && frame_pointer.kind,
				 return_address, frame_pointer,
				 is_on_stack ? return_address.at + 8 : 0 };
}

/* This function and the next four return false, because the path ends there. */
static bool conclude(struct search *search, struct way_out way)
{
	search->result = way;
	search->is_over = way.is_known;
	return false;
}

/*
 * A prologue that follows a call is the next function's. A prologue in a callee counts only if
 * it builds on the caller's return address, and not on arguments that the callee has moved
 * about.
 */
static bool enter_frame(struct search *search, const struct path *path, s32 at)
{
	struct way_out way = leaving_by(path, at + 8, load(path, at));

	return !path->has_called &&
	       (!path->callee_budget || way.frame_size == at + 16) &&
	       conclude(search, way);
}

static bool leave_frame(struct search *search, const struct path *path)
{
	const struct whereabouts *bp = &path->regs[UNWIND_BP];

	search->is_over = bp->kind == VALUE_IN_REGISTER && bp->at == UNWIND_BP;
	search->result = (struct way_out){ .has_frame_pointer = true };
	return false;
}

/* Handles a jump to code that we do not have. After an epilogue, such a jump is a tail call. */
static bool jump_away(struct search *search, const struct path *path)
{
	struct way_out way = leaving_by(path, path->sp, path->regs[UNWIND_BP]);

	return !path->callee_budget &&
	       way.frame_pointer.kind == VALUE_ON_STACK &&
	       conclude(search, way);
}

static bool jump_indirectly(struct search *search, const struct path *path,
			    const struct x86_operand *target)
{
	struct way_out way = leaving_by(path, path->sp, path->regs[UNWIND_BP]);

	if (path->callee_budget)
		return false;
	if (path->has_added ||
	    (target->type == X86_MEMORY && target->has_index))
		search->needs_frame = true;
	else if (way.frame_size > 8)
		return conclude(search, way);
	else if (!search->if_tail_call.is_known)
		search->if_tail_call = way;
	return false;
}

static bool is_new_target(struct search *search, u64 target)
{
	for (u32 i = 0; i < search->nr_targets; i++) {
		if (search->targets[i] == target)
			return false;
	}
	search->targets[search->nr_targets++] = target;
	return true;
}

static void follow_later(struct search *search, const struct path *path, u64 pc)
{
	if (search->nr_waiting == PATHS_MAX)
		return;
	search->waiting[search->nr_waiting] = *path;
	search->waiting[search->nr_waiting++].pc = pc;
}

/*
 * A callee may build its caller's frame, as in V8's baseline code. So the path into the callee
 * is followed first.
 */
static bool call(struct search *search, struct path *path,
		 const struct x86_operand *target)
{
	struct path after = *path;

	if (path->callee_budget)
		return false;
	search->needs_frame = true;
	after.has_called = true;
	after.call_sp = path->has_called ? MAX(path->call_sp, path->sp) :
					   path->sp;
	for (int i = 0; i < X86_REGISTERS; i++) {
		if (i != UNWIND_BP)
			after.regs[i].kind = VALUE_LOST;
	}
	follow_later(search, &after, after.pc);
	if (path->has_called || target->type != X86_IMMEDIATE)
		return false;

	push(path, (struct whereabouts){ VALUE_LOST });
	path->pc = target->value;
	path->callee_budget = CALLEE_INSTRUCTIONS_MAX;
	return true;
}

static bool move(struct search *search, struct path *path,
		 const struct x86_operand *to, const struct x86_operand *from)
{
	if (register_in(to) == UNWIND_BP && register_in(from) == UNWIND_SP)
		return enter_frame(search, path, path->sp);
	if (register_in(to) == UNWIND_SP && register_in(from) == UNWIND_BP)
		return leave_frame(search, path);

	if (to->type == X86_REGISTER)
		set_register(path, to->reg, value_of(path, from));
	else if (is_offset_from(to, UNWIND_SP))
		store(path, path->sp + (s32)to->value, value_of(path, from));
	return true;
}

static bool load_address(struct search *search, struct path *path,
			 const struct x86_operand *to,
			 const struct x86_operand *from)
{
	bool is_from_sp = is_offset_from(from, UNWIND_SP);

	/* Adding nothing to a register is padding, as in Mono's code. */
	if (register_in(to) >= 0 && is_offset_from(from, to->reg) &&
	    !from->value)
		return true;
	if (register_in(to) == UNWIND_BP && is_from_sp)
		return enter_frame(search, path, path->sp + (s32)from->value);
	if (register_in(to) == UNWIND_SP && is_offset_from(from, UNWIND_BP))
		return leave_frame(search, path);

	if (register_in(to) == UNWIND_SP && is_from_sp)
		path->sp += (s32)from->value;
	else
		set_register(path, to->reg, (struct whereabouts){ VALUE_LOST });
	return true;
}

static void forget_written(struct path *path,
			   const struct x86_instruction *instruction)
{
	for (u32 left = instruction->written; left; left &= left - 1)
		set_register(path, __builtin_ctz(left),
			     (struct whereabouts){ VALUE_LOST });
}

static void pop(struct path *path, const struct x86_operand *to)
{
	struct whereabouts value = load(path, path->sp);

	path->sp += 8;
	set_register(path, register_in(to), value);
}

static void add(struct path *path, const struct x86_instruction *instruction)
{
	const struct x86_operand *to = instruction->operands, *amount = to + 1;
	int sign = instruction->operation == X86_ADD ? 1 : -1;

	if (register_in(to) == UNWIND_SP && amount->type == X86_IMMEDIATE &&
	    amount->value > -OFFSET_MAX && amount->value < OFFSET_MAX)
		path->sp += sign * (s32)amount->value;
	else
		forget_written(path, instruction);
}

/* Applies @instruction to @path, and returns whether the path goes on. */
static bool execute(struct search *search, struct path *path,
		    const struct x86_instruction *instruction)
{
	const struct x86_operand *first = instruction->operands,
				 *second = first + 1;

	switch (instruction->operation) {
	case X86_PUSH:
		push(path, value_of(path, first));
		return true;
	case X86_POP:
		pop(path, first);
		return true;
	case X86_ADD:
	case X86_SUB:
		add(path, instruction);
		return true;
	case X86_MOV:
		return move(search, path, first, second);
	case X86_LEA:
		return load_address(search, path, first, second);
	case X86_LEAVE:
		return leave_frame(search, path);
	case X86_RET:
		return !path->callee_budget &&
		       conclude(search, leaving_by(path, path->sp,
						   path->regs[UNWIND_BP]));
	case X86_CALL:
		return call(search, path, first);
	case X86_JMP:
		if (first->type != X86_IMMEDIATE)
			return jump_indirectly(search, path, first);
		path->pc = first->value;
		return is_new_target(search, path->pc);
	case X86_TRAP:
		return false;
	default:
		forget_written(path, instruction);
		if (instruction->operation == X86_BRANCH &&
		    first->type == X86_IMMEDIATE &&
		    is_new_target(search, first->value))
			follow_later(search, path, first->value);
		return true;
	}
}

/*
 * Two zeros decode as an instruction that no compiler emits. They show that a path has run past a
 * call that never returns, into data, after which the remains of freed code may follow.
 */
static bool is_data(const u8 *code, size_t size)
{
	return size >= 2 && !code[0] && !code[1];
}

/* Returns NULL if @pc has no instruction, or cannot be read. */
static const struct x86_instruction *decode(struct search *search, u64 pc)
{
	u64 offset = pc - search->code_addr;
	size_t left;

	if (offset >= search->code_size ||
	    search->code_size - offset < X86_INSTRUCTION_SIZE_MAX) {
		search->code_addr = pc;
		search->code_size = search->read(search->context, pc,
						 search->code,
						 sizeof(search->code));
		offset = 0;
	}
	left = search->code_size - offset;
	return is_data(search->code + offset, left) ?
		       NULL :
		       x86_decode(search->code + offset, left, pc);
}

static bool step(struct search *search, struct path *path)
{
	const struct x86_instruction *instruction;
	bool goes_on;

	if (path->callee_budget && !--path->callee_budget)
		return false;
	instruction = decode(search, path->pc);
	if (!instruction)
		return !search->code_size && jump_away(search, path);
	path->pc += instruction->size;
	if (!path->callee_budget)
		search->pushed = MAX(search->pushed, path->sp);
	goes_on = execute(search, path, instruction);
	path->has_added = instruction->operation == X86_ADD &&
			  instruction->operands[1].type == X86_REGISTER;
	return goes_on;
}

struct way_out way_out_find(read_code_fn *read, void *context, u64 pc,
			    bool interrupted)
{
	struct search search = { read, context, .needs_frame = !interrupted };
	struct path path = { pc, .has_called = !interrupted };

	for (int i = 0; i < X86_REGISTERS; i++) {
		if (i == UNWIND_BP || (interrupted && i != UNWIND_SP))
			path.regs[i] =
				(struct whereabouts){ VALUE_IN_REGISTER, i };
	}

	for (int i = 0; i < INSTRUCTIONS_MAX; i++) {
		if (step(&search, &path))
			continue;
		if (search.is_over)
			return search.result;
		if (!search.nr_waiting)
			break;
		path = search.waiting[--search.nr_waiting];
	}
	if (search.if_tail_call.is_known && !search.needs_frame)
		return search.if_tail_call;
	return (struct way_out){ .pushed = search.pushed };
}

#else

struct way_out way_out_find(read_code_fn *read, void *context, u64 pc,
			    bool interrupted)
{
	return (struct way_out){ 0 };
}

#endif
