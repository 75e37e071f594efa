// SPDX-License-Identifier: GPL-2.0-only
/*
 * Both sides of each conditional branch are followed, since every path through correct code leaves
 * the stack in the same state. Each branch is followed once, so loops end. A call that never returns
 * lets a path run on into unrelated code, but the call has made the link register unknown, so such a
 * path finds either the frame's own return address or none.
 */

#include "runtime/hotspot/frames/arch/arm64-paths.h"

#define BRANCHES_MAX 128
/* The most that an epilogue has between the removal of the frame and the return. */
#define EPILOGUE_INSTRUCTIONS 32
#define EPILOGUE_BRANCHES 4

/* The interpreter's registers, and the slots of its frame in bytes below the frame pointer. */
#define DISPATCH_REGISTER 9
#define METHOD_REGISTER 12
#define SENDER_SP_SLOT 8
#define METHOD_SLOT 24

struct search {
	const struct arm64_code *code;
	struct arm64_outcome outcome;
	u64 pc;
	u32 left; /* of the budget */
	s64 highest_sp; /* at any branch */
	u32 nr_seen;
	u32 nr_pending;
	u64 seen[BRANCHES_MAX];
	struct path {
		u64 pc;
		struct arm64_registers regs;
	} pending[BRANCHES_MAX];
	struct arm64_machine machine;
};

static bool has_instruction(const struct arm64_code *code, u64 pc)
{
	return pc >= code->start && pc < code->end && code->end - pc >= 4;
}

/* Gives 0, which is an undefined instruction, outside the code. */
static u32 instruction_at(const struct arm64_code *code, u64 pc)
{
	u32 word = 0;

	if (has_instruction(code, pc))
		memcpy(&word, code->bytes + (pc - code->start), sizeof(word));
	return word;
}

static bool is_interpreter(const struct search *search)
{
	return search->code->pool_cache_slot;
}

static u64 word_at(const struct search *search, u64 addr)
{
	u64 value;

	return arm64_load(&search->machine, addr, &value) ? value : 0;
}

static void note_exit(struct search *search, enum arm64_evidence evidence,
		      u32 link, u32 sp)
{
	const struct arm64_machine *machine = &search->machine;

	if (evidence <= search->outcome.evidence || !arm64_value(machine, link))
		return;
	search->outcome = (struct arm64_outcome){
		.evidence = evidence,
		.pc = arm64_value(machine, link),
		.sp = arm64_value(machine, sp),
		.fp = arm64_value(machine, ARM64_FP),
		.regs = machine->regs,
	};
}

/*
 * A method can run for long without returning. It pushes registers below its frame only for a few
 * instructions, so the highest stack pointer at any branch of its body is the bottom of the complete
 * frame. An epilogue has branches too, so a branch counts only if the search could still reach the
 * return.
 */
static void note_frame(struct search *search)
{
	u64 sp = search->machine.regs.x[ARM64_SP];
	u64 top = sp + search->code->frame_size;

	if (!search->code->frame_size || (s64)sp <= search->highest_sp ||
	    search->outcome.evidence > ARM64_FRAME_SIZE ||
	    search->pc < search->code->frame_complete ||
	    search->left < EPILOGUE_INSTRUCTIONS ||
	    search->nr_seen > BRANCHES_MAX - EPILOGUE_BRANCHES)
		return;
	search->highest_sp = (s64)sp;
	search->outcome = (struct arm64_outcome){ ARM64_FRAME_SIZE,
						  word_at(search, top - 8), top,
						  word_at(search, top - 16) };
}

/* Only the code that builds an interpreter frame stores these slots without using the frame. */
static void note_interpreter_frame(struct search *search)
{
	const struct arm64_machine *machine = &search->machine;
	u64 fp = arm64_value(machine, ARM64_FP);
	u64 pool_cache = fp - search->code->pool_cache_slot;

	if (arm64_has_stored(machine, fp - SENDER_SP_SLOT) ||
	    arm64_has_stored(machine, pool_cache))
		search->outcome = (struct arm64_outcome){
			.evidence = ARM64_ENTRY,
			.pc = word_at(search, fp + 8),
			.sp = word_at(search, fp - SENDER_SP_SLOT),
			.fp = word_at(search, fp),
			.method = word_at(search, fp - METHOD_SLOT),
		};
	else
		search->outcome =
			(struct arm64_outcome){ ARM64_INTERPRETS, .fp = fp };
}

/*
 * A method calls far targets through stubs at its own end. Such a stub looks like a tail call, but
 * the link register then points into the method.
 */
static void note_tail_call(struct search *search)
{
	const struct arm64_code *code = search->code;
	u64 link = unwind_strip(arm64_value(&search->machine, ARM64_LINK));
	bool enters_method =
		code->sender_register &&
		arm64_is_access(instruction_at(code, search->pc - 4),
				METHOD_REGISTER);

	if (code->frame_size && has_instruction(code, link) &&
	    search->pc >= code->frame_complete)
		return;
	note_exit(search, ARM64_TAIL_CALL, ARM64_LINK,
		  enters_method ? code->sender_register : ARM64_SP);
}

/* Returns false if the branch has been followed before, or if there are too many branches. */
static bool is_new_branch(struct search *search)
{
	for (u32 i = 0; i < search->nr_seen; i++) {
		if (search->seen[i] == search->pc)
			return false;
	}
	if (search->nr_seen == BRANCHES_MAX)
		return false;
	search->seen[search->nr_seen++] = search->pc;
	return true;
}

/* Each function from here to step() returns whether the path goes on at search->pc. */
static bool jump(struct search *search, s64 instructions)
{
	u64 target = search->pc + instructions * 4;

	if (!has_instruction(search->code, target)) {
		note_tail_call(search);
		return false;
	}
	if (!is_new_branch(search))
		return false;
	search->pc = target;
	return true;
}

static bool fork_path(struct search *search, s64 instructions)
{
	if (!is_new_branch(search))
		return false;
	search->pending[search->nr_pending++] =
		(struct path){ search->pc + instructions * 4,
			       search->machine.regs };
	search->pc += 4;
	return true;
}

/* An unrolled loop is entered by adr, sub and br. Any of its entries has the same frame. */
static bool enters_unrolled_loop(const struct search *search, u32 reg)
{
	return (instruction_at(search->code, search->pc - 8) & 0x9f00001f) ==
		       (0x10000000 | reg) ||
	       (instruction_at(search->code, search->pc - 12) & 0x9f00001f) ==
		       (0x10000000 | reg);
}

static bool jump_to_register(struct search *search, u32 reg)
{
	if (enters_unrolled_loop(search, reg)) {
		search->pc += 4;
		return true;
	}
	/*
	 * The interpreter has no frame for a function such as Math.sin. While it calls the
	 * function's stub, it keeps the return address in a preserved register.
	 */
	if (is_interpreter(search) && ARM64_PRESERVED & 1U << reg)
		note_exit(search, ARM64_RETURN, reg, ARM64_SP);
	else if (is_interpreter(search) && reg == DISPATCH_REGISTER)
		note_interpreter_frame(search);
	else
		note_tail_call(search);
	return false;
}

static bool branch(struct search *search, u32 word)
{
	u32 reg = arm64_bits(word, 5, 5);

	note_frame(search);
	if ((word & 0xfc000000) == 0x14000000) /* b */
		return jump(search, arm64_signed_bits(word, 0, 26));
	if ((word & 0xff000000) == 0x54000000 || /* b.cond */
	    (word & 0x7e000000) == 0x34000000) /* cbz and cbnz */
		return fork_path(search, arm64_signed_bits(word, 5, 19));
	if ((word & 0x7e000000) == 0x36000000) /* tbz and tbnz */
		return fork_path(search, arm64_signed_bits(word, 5, 14));
	if ((word & 0xfffffc1f) == 0xd61f0000) /* br */
		return jump_to_register(search, reg);
	if ((word & 0xfffffc1f) == 0xd65f0000) { /* ret */
		note_exit(search, ARM64_RETURN, reg, ARM64_SP);
		return false;
	}
	/* What is neither bl nor blr is a trap. */
	if ((word & 0xfc000000) != 0x94000000 &&
	    (word & 0xfffffc1f) != 0xd63f0000)
		return false;
	arm64_call(&search->machine);
	search->pc += 4;
	return true;
}

static bool step(struct search *search)
{
	u32 word = instruction_at(search->code, search->pc);
	bool is_system = (word & 0xffc00000) == 0xd5000000;

	if (!arm64_bits(word, 25, 4)) /* undefined */
		return false;
	if ((word & 0x1c000000) == 0x14000000 && !is_system)
		return branch(search, word);
	if (is_interpreter(search) && arm64_is_access(word, ARM64_FP)) {
		note_interpreter_frame(search);
		return false;
	}
	search->pc += 4;
	return arm64_execute(&search->machine, word);
}

struct arm64_outcome arm64_follow(const struct arm64_code *code, u64 pc,
				  const struct arm64_registers *regs,
				  struct unwind_stack *stack)
{
	/* The arrays are large, and are filled as they are needed. */
	struct search search;

	memset(&search, 0, offsetof(struct search, seen));
	search.code = code;
	search.left = code->budget;
	search.machine.stack = stack;
	search.machine.nr_made_up = 0;
	search.pending[search.nr_pending++] = (struct path){ pc, *regs };

	while (search.nr_pending && search.outcome.evidence < ARM64_RETURN) {
		search.nr_pending--;
		search.pc = search.pending[search.nr_pending].pc;
		search.machine.regs = search.pending[search.nr_pending].regs;
		while (search.left && step(&search))
			search.left--;
	}
	return search.outcome;
}
