// SPDX-License-Identifier: GPL-2.0-only

/*
 * libdw gives each register's rule as a DWARF expression, but slowly. So a rule stores those
 * expressions in a row, each followed by a step that says what the expression's result is.
 */

#include <dwarf.h>
#include <glib.h>

#include "unwind/rule.h"

#define STEPS_MAX 128
#define DEPTH_MAX 16

enum {
	STEP_IS_CFA = 0xf8,
	STEP_IS_VALUE,
	STEP_IS_ADDRESS,
	STEP_SAVED, /* the usual case in one step: at an offset from the CFA */
};

struct program {
	struct rule_step steps[STEPS_MAX];
	u32 count;
};

struct machine {
	struct unwind_stack *stack;
	const struct unwind_frame *callee;
	struct unwind_frame caller;
	u64 cfa;
	u64 values[DEPTH_MAX];
	u32 depth;
};

static void add(struct program *program, u8 code, u64 reg, u64 number)
{
	if (program->count < STEPS_MAX)
		program->steps[program->count] =
			(struct rule_step){ code, MIN(reg, UINT8_MAX),
					    (s64)number };
	program->count++;
}

static void add_operation(struct program *program, const Dwarf_Op *op)
{
	if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
		add(program, DW_OP_consts, 0, op->atom - DW_OP_lit0);
	else if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts)
		add(program, DW_OP_consts, 0, op->number);
	else if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
		add(program, DW_OP_bregx, op->atom - DW_OP_breg0, op->number);
	else if (op->atom == DW_OP_bregx)
		add(program, DW_OP_bregx, op->number, op->number2);
	else if (op->atom == DW_OP_regx)
		add(program, DW_OP_bregx, op->number, 0);
	else if (op->atom != DW_OP_stack_value)
		add(program, op->atom < STEP_IS_CFA ? op->atom : 0, 0,
		    op->number);
}

static void add_register(struct program *program, u32 reg, const Dwarf_Op *ops,
			 size_t count)
{
	u8 last = ops[count - 1].atom;

	if (count == 2 && ops->atom == DW_OP_call_frame_cfa &&
	    last == DW_OP_plus_uconst) {
		add(program, STEP_SAVED, reg, ops[1].number);
		return;
	}
	/* libdw spells out that the caller's stack pointer is the CFA, which every rule says already. */
	if (reg == UNWIND_SP && count == 2 &&
	    ops->atom == DW_OP_call_frame_cfa && last == DW_OP_stack_value)
		return;
	for (size_t i = 0; i < count; i++)
		add_operation(program, &ops[i]);
	add(program,
	    last == DW_OP_stack_value || last == DW_OP_regx ? STEP_IS_VALUE :
							      STEP_IS_ADDRESS,
	    reg, 0);
}

static s64 saved_at(const struct program *program, u8 reg)
{
	for (u32 i = 0; i < MIN(program->count, STEPS_MAX); i++) {
		const struct rule_step *step = &program->steps[i];

		if (step->code == STEP_SAVED && step->reg == reg)
			return step->number;
	}
	return 0;
}

/*
 * Finds arm64's frame record: the caller's frame pointer and the return address, side by side
 * anywhere in the frame.
 */
static void find_record(struct rule *rule, const struct program *program)
{
	s64 at = saved_at(program, UNWIND_BP);

	rule->by_frame_pointer = at < 0 && at > INT32_MIN &&
				 saved_at(program, UNWIND_PC) == at + 8;
	rule->record_depth = rule->by_frame_pointer ? -at : 0;
}

/* glibc's lazy binding on arm64 has its CFA below the two words that the PLT has pushed. */
static void mend_stack_pointer(struct program *program)
{
	if (saved_at(program, UNWIND_PC) != 8)
		return;
	add(program, DW_OP_call_frame_cfa, 0, 0);
	add(program, DW_OP_plus_uconst, 0, 16);
	add(program, STEP_IS_VALUE, UNWIND_SP, 0);
}

static void note_if_plain(struct rule *rule)
{
	const struct rule_step *steps = rule->steps;
	s64 lowest = 0, highest = INT32_MIN;
	unwind_set saved = 0;

	if (rule->nr_steps < 3 || steps[0].code != DW_OP_bregx ||
	    steps[0].reg >= JITPROF_STACK_REGS || steps[1].code != STEP_IS_CFA)
		return;
	for (u32 i = 2; i < rule->nr_steps; i++) {
		if (steps[i].code != STEP_SAVED)
			return;
		saved |= UNWIND_BIT(steps[i].reg);
		lowest = MIN(lowest, steps[i].number);
		highest = MAX(highest, steps[i].number);
	}
	if (!(saved & UNWIND_BIT(UNWIND_PC)) ||
	    lowest < -(s64)JITPROF_STACK_MAX ||
	    highest > (s64)JITPROF_STACK_MAX)
		return;
	rule->saved = saved;
	rule->lowest = (s32)lowest;
	rule->highest = (s32)highest;
}

static struct rule *finish(const struct program *program)
{
	u32 count = program->count <= STEPS_MAX ? program->count : 0;
	struct rule *rule =
		g_malloc(sizeof(*rule) + count * sizeof(*rule->steps));

	*rule = (struct rule){
		.by_frame_pointer = count > 2 &&
				    program->steps->reg == UNWIND_BP &&
				    program->steps->number == 16 &&
				    program->steps[1].code == STEP_IS_CFA,
		.may_be_call = true,
		.nr_steps = count,
	};
	memcpy(rule->steps, program->steps, count * sizeof(*rule->steps));
	if (UNWIND_HAS_LINK && count)
		find_record(rule, program);
	note_if_plain(rule);
	return rule;
}

/* Returns whether there is a return address. A leaf may keep it in any register. */
static bool add_return(struct program *program, Dwarf_Frame *row, int column)
{
	Dwarf_Op room[3], *ops;
	size_t count;

	if (dwarf_frame_register(row, column, room, &ops, &count))
		return true;
	if (count) {
		add_register(program, UNWIND_PC, ops, count);
	} else if (ops && column == UNWIND_RETURN) {
		return false;
	} else if (UNWIND_HAS_LINK) {
		add(program, DW_OP_bregx, column, 0);
		add(program, STEP_IS_VALUE, UNWIND_PC, 0);
	}
	return true;
}

struct rule *rule_from_cfi(Dwarf_CFI *cfi, u64 address)
{
	g_autofree Dwarf_Frame *row = NULL;
	struct program program = { 0 };
	bool is_signal, is_root;
	Dwarf_Op room[3], *ops;
	struct rule *rule;
	size_t count;
	int column;

	if (dwarf_cfi_addrframe(cfi, address, &row))
		return NULL;
	column = dwarf_frame_info(row, NULL, NULL, &is_signal);
	if (column < 0 || (!UNWIND_HAS_LINK && column != UNWIND_RETURN) ||
	    dwarf_frame_cfa(row, &ops, &count))
		return NULL;
	for (size_t i = 0; i < count; i++)
		add_operation(&program, &ops[i]);
	add(&program, STEP_IS_CFA, 0, 0);

	for (int reg = 0; reg < UNWIND_PC; reg++) {
		if (reg != column &&
		    !dwarf_frame_register(row, reg, room, &ops, &count) &&
		    count)
			add_register(&program, reg, ops, count);
	}
	is_root = !add_return(&program, row, column);
	if (UNWIND_HAS_LINK && !is_signal)
		mend_stack_pointer(&program);
	rule = finish(&program);
	rule->is_root = is_root;
	rule->is_signal = is_signal;
	return rule;
}

struct rule *rule_from_frame_pointer(void)
{
	struct program program = { 0 };
	struct rule *rule;

	add(&program, DW_OP_bregx, UNWIND_BP, 16);
	add(&program, STEP_IS_CFA, 0, 0);
	add(&program, STEP_SAVED, UNWIND_BP, -16);
	add(&program, STEP_SAVED, UNWIND_PC, -8);
	rule = finish(&program);
	rule->is_default = true;
	return rule;
}

struct rule *rule_from_signal_frame(void)
{
	struct program program = { 0 };
	struct rule *rule;

	add(&program, DW_OP_bregx, UNWIND_SP, UNWIND_SIGNAL_REGS);
	add(&program, STEP_IS_CFA, 0, 0);
	for (u32 nth = 0; nth < JITPROF_STACK_REGS; nth++)
		add(&program, STEP_SAVED, unwind_signal_register(nth),
		    nth * sizeof(u64));
	rule = finish(&program);
	rule->is_signal = true;
	return rule;
}

struct rule *rule_without_caller(void)
{
	return finish(&(struct program){ 0 });
}

struct rule *rule_from_depth(u32 reg, s32 depth, s32 saved)
{
	struct program program = { 0 };

	add(&program, DW_OP_bregx, reg, depth + 8LL);
	add(&program, STEP_IS_CFA, 0, 0);
	add(&program, STEP_SAVED, UNWIND_PC, -8);
	if (saved)
		add(&program, STEP_SAVED, UNWIND_BP, -8LL - saved);
	return finish(&program);
}

/*
 * On x86-64, the caller's frame pointer lies below the return address. On arm64, the return address lies
 * at the stack pointer, and each function's frame pointer points just below its stack pointer.
 */
struct rule *rule_from_go_frame(u32 size)
{
	struct program program = { 0 };

	if (!UNWIND_HAS_LINK)
		return rule_from_depth(UNWIND_SP, (s32)size, size ? 8 : 0);
	add(&program, DW_OP_bregx, UNWIND_SP, size);
	add(&program, STEP_IS_CFA, 0, 0);
	if (size) {
		add(&program, STEP_SAVED, UNWIND_PC, -(u64)size);
		add(&program, DW_OP_bregx, UNWIND_SP, size - 8ULL);
		add(&program, STEP_IS_VALUE, UNWIND_BP, 0);
	} else {
		add(&program, DW_OP_bregx, UNWIND_RETURN, 0);
		add(&program, STEP_IS_VALUE, UNWIND_PC, 0);
	}
	return finish(&program);
}

static bool push(struct machine *machine, u64 value)
{
	if (machine->depth == DEPTH_MAX)
		return false;
	machine->values[machine->depth++] = value;
	return true;
}

static bool set(struct machine *machine, u8 reg, u64 value)
{
	machine->caller.regs[reg] = value;
	machine->caller.known |= UNWIND_BIT(reg);
	return true;
}

/* In an epilogue the tables still name slots that have been popped. */
static bool load(struct machine *machine, u8 reg, u64 addr)
{
	u64 value;

	if (addr < machine->callee->regs[UNWIND_SP])
		return machine->callee->interrupted && reg != UNWIND_PC;
	return unwind_read(machine->stack, addr, &value) &&
	       set(machine, reg, value);
}

static bool combine(u8 code, u64 *a, u64 b)
{
	switch (code) {
	case DW_OP_plus:
		*a += b;
		return true;
	case DW_OP_minus:
		*a -= b;
		return true;
	case DW_OP_mul:
		*a *= b;
		return true;
	case DW_OP_and:
		*a &= b;
		return true;
	case DW_OP_shl:
		*a <<= b % 64;
		return true;
	case DW_OP_ge:
		*a = (s64)*a >= (s64)b;
		return true;
	default:
		return false;
	}
}

static bool run_on(struct machine *machine, const struct rule_step *step,
		   u64 top)
{
	switch (step->code) {
	case DW_OP_drop:
		return true;
	case DW_OP_plus_uconst:
		return push(machine, top + step->number);
	case DW_OP_deref:
		return unwind_read(machine->stack, top, &top) &&
		       push(machine, top);
	case STEP_IS_CFA:
		machine->cfa = top;
		machine->depth = 0;
		return set(machine, UNWIND_SP, top);
	case STEP_IS_VALUE:
		machine->depth = 0;
		return set(machine, step->reg, top);
	case STEP_IS_ADDRESS:
		machine->depth = 0;
		return load(machine, step->reg, top);
	default:
		return machine->depth &&
		       combine(step->code, &machine->values[machine->depth - 1],
			       top);
	}
}

static bool run(struct machine *machine, const struct rule_step *step)
{
	const struct unwind_frame *callee = machine->callee;

	switch (step->code) {
	case STEP_SAVED:
		return load(machine, step->reg, machine->cfa + step->number);
	case DW_OP_bregx:
		return step->reg < JITPROF_STACK_REGS &&
		       callee->known & UNWIND_BIT(step->reg) &&
		       push(machine, callee->regs[step->reg] + step->number);
	case DW_OP_consts:
		return push(machine, step->number);
	case DW_OP_call_frame_cfa:
		return push(machine, machine->cfa);
	default:
		return machine->depth &&
		       run_on(machine, step, machine->values[--machine->depth]);
	}
}

static __attribute__((noinline)) bool apply_any(const struct rule *rule,
						struct unwind_stack *stack,
						struct unwind_frame *frame)
{
	struct machine machine = { stack, frame, *frame };

	machine.caller.known &= UNWIND_PRESERVED;
	machine.caller.interrupted = rule->is_signal;
	for (u32 i = 0; i < rule->nr_steps; i++) {
		if (!run(&machine, &rule->steps[i]))
			return false;
	}
	if (!(machine.caller.known & UNWIND_BIT(UNWIND_PC)))
		return false;
	*frame = machine.caller;
	frame->regs[UNWIND_PC] = unwind_strip(frame->regs[UNWIND_PC]);
	return true;
}

/* Returns false, and changes nothing, unless all that the rule loads is in the frame's part of the copy. */
static bool apply_plain(const struct rule *rule,
			const struct jitprof_stack *copy,
			struct unwind_frame *frame)
{
	const struct rule_step *steps = rule->steps;
	u64 cfa = frame->regs[steps->reg] + steps->number;
	u64 first = cfa + rule->lowest - copy->regs[UNWIND_SP];

	if (!(frame->known & UNWIND_BIT(steps->reg)) ||
	    cfa + rule->lowest < frame->regs[UNWIND_SP] || first > copy->size ||
	    copy->size - first < (u64)(rule->highest - rule->lowest) + 8)
		return false;

	frame->regs[UNWIND_SP] = cfa;
	for (u32 i = 2; i < rule->nr_steps; i++)
		memcpy(&frame->regs[steps[i].reg],
		       copy->data + first + (steps[i].number - rule->lowest),
		       sizeof(u64));
	frame->regs[UNWIND_PC] = unwind_strip(frame->regs[UNWIND_PC]);
	frame->known = (frame->known & UNWIND_PRESERVED) |
		       UNWIND_BIT(UNWIND_SP) | rule->saved;
	frame->interrupted = rule->is_signal;
	return true;
}

bool rule_apply(const struct rule *rule, struct unwind_stack *stack,
		struct unwind_frame *frame)
{
	return (rule->saved && apply_plain(rule, stack->copy, frame)) ||
	       apply_any(rule, stack, frame);
}

unwind_set rule_needs(const struct rule *rule)
{
	unwind_set needed = 0;

	for (u32 i = 0; i < rule->nr_steps; i++) {
		const struct rule_step *step = &rule->steps[i];

		if (step->code == DW_OP_bregx && step->reg < JITPROF_STACK_REGS)
			needed |= UNWIND_BIT(step->reg);
	}
	return needed;
}

u64 rule_stack_pointer(const struct rule *rule,
		       const struct unwind_frame *frame)
{
	u64 record = unwind_value(frame, UNWIND_BP);

	if (!rule->record_depth || !record ||
	    rule->steps[1].code != STEP_IS_CFA || rule->steps->reg != UNWIND_SP)
		return 0;
	return record + rule->record_depth - rule->steps->number;
}
