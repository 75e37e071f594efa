// SPDX-License-Identifier: GPL-2.0-only
/* The instructions were assembled by GNU as. They are only decoded, so any processor can run this. */

#include "runtime/hotspot/frames/arch/arm64-paths.h"
#include "unit.h"

#define START 0x1000
/* The caller's registers, which each test expects to find. */
#define CALLER_PC 0x7770
#define CALLER_SP 0x90000
#define CALLER_FP 0x90100
#define METHOD 0x5550
#define JUNK 0xdead0

#define NOP 0xd503201f

static const u32 compiled[] = {
	0xd14053e9, /*  0: sub x9, sp, #0x14000 */
	0xf900013f, /*  1: str xzr, [x9] */
	0xd503231f, /*  2: paciaz */
	0xd100c3ff, /*  3: sub sp, sp, #48 */
	0xa9027bfd, /*  4: stp x29, x30, [sp, #32] */
	0x94000400, /*  5: bl elsewhere */
	0xa9bf07e0, /*  6: stp x0, x1, [sp, #-16]! */
	0xd10083ff, /*  7: sub sp, sp, #32 */
	0xb27bebe8, /*  8: mov x8, #-32 */
	0x0c882fe0, /*  9: st1 {v0.1d-v3.1d}, [sp], x8 */
	0xb4000020, /* 10: cbz x0, 11 */
	0x910083ff, /* 11: add sp, sp, #32 */
	0x0cdf2fe0, /* 12: ld1 {v0.1d-v3.1d}, [sp], #32 */
	0xa8c107fd, /* 13: ldp x29, x1, [sp], #16 */
	0xb5fffee0, /* 14: cbnz x0, 5 */
	0xa9427bfd, /* 15: ldp x29, x30, [sp, #32] */
	0x9100c3ff, /* 16: add sp, sp, #48 */
	0xd503239f, /* 17: autiaz */
	0x54000048, /* 18: b.hi 20 */
	0xd65f03c0, /* 19: ret */
	0x14000400, /* 20: b elsewhere */
	0x58ffffc8, /* 21: ldr x8, target */
	0xd61f0100, /* 22: br x8 */
};

/* How many bytes the method has on the stack before each of those instructions. */
static const u32 depths[] = { 0,  0,  0,  0,  48, 48, 48, 64, 96, 96, 128, 128,
			      96, 64, 48, 48, 48, 0,  0,  0,  0,  48, 48 };

struct state {
	struct arm64_code code;
	struct arm64_registers regs;
	struct unwind_stack stack;
	u64 room[(sizeof(struct jitprof_stack) + 1024) / 8];
};

/* The caller's return address and frame pointer are in their registers, and nowhere else. */
static void begin(struct state *state, const u32 *words, size_t size, u32 depth)
{
	struct jitprof_stack *copy = (struct jitprof_stack *)state->room;

	*state = (struct state){
		.code = { (const u8 *)words, START, START + size, START,
			  .budget = 256 },
		.regs.known = UINT32_MAX,
		.stack = { copy },
	};
	for (size_t i = 0; i < ARRAY_SIZE(state->room); i++)
		state->room[i] = JUNK;
	for (int reg = 0; reg < ARM64_FP; reg++)
		state->regs.x[reg] = JUNK;
	state->regs.x[ARM64_FP] = CALLER_FP;
	state->regs.x[ARM64_LINK] = CALLER_PC;
	state->regs.x[ARM64_SP] = copy->regs[UNWIND_SP] = CALLER_SP - depth;
	copy->size = 1024;
}

static void put(struct state *state, u64 addr, u64 value)
{
	struct jitprof_stack *copy = (struct jitprof_stack *)state->room;

	memcpy(copy->data + (addr - copy->regs[UNWIND_SP]), &value, 8);
}

/* Moves them to the frame record. The link register is left from a call. */
static void save_record(struct state *state)
{
	put(state, CALLER_SP - 8, CALLER_PC);
	put(state, CALLER_SP - 16, CALLER_FP);
	state->regs.x[ARM64_LINK] = START + 6 * 4;
	state->regs.x[ARM64_FP] = JUNK;
}

static void begin_compiled(struct state *state, const u32 *words, u32 at)
{
	begin(state, words, sizeof(compiled), depths[at]);
	state->code.frame_size = 48;
	state->code.frame_complete = START + 5 * 4;
	if ((at >= 5 && at <= 15) || at >= 21)
		save_record(state);
	if (at == 9)
		state->regs.x[8] = -32ULL;
}

static struct arm64_outcome follow(struct state *state, u32 at)
{
	return arm64_follow(&state->code, START + at * 4, &state->regs,
			    &state->stack);
}

static struct arm64_outcome check_caller(struct state *state, u32 at,
					 enum arm64_evidence evidence)
{
	struct arm64_outcome found = follow(state, at);

	ck_assert_msg(found.evidence == evidence && found.pc == CALLER_PC &&
			      found.sp == CALLER_SP && found.fp == CALLER_FP,
		      "instruction %u, with a budget of %u, has a wrong caller",
		      at, state->code.budget);
	return found;
}

UNIT_TEST(arm64_has_the_caller_at_each_instruction_of_a_method)
{
	struct state state;

	for (u32 at = 0; at < ARRAY_SIZE(compiled); at++) {
		begin_compiled(&state, compiled, at);
		check_caller(&state, at,
			     at < 20  ? ARM64_RETURN :
			     at == 20 ? ARM64_TAIL_CALL :
					ARM64_FRAME_SIZE);
	}
}

UNIT_TEST(arm64_has_the_caller_of_a_method_that_never_returns)
{
	u32 endless[ARRAY_SIZE(compiled)];
	struct state state;

	memcpy(endless, compiled, sizeof(endless));
	endless[15] = 0x17fffff6; /* b 5 */
	for (u32 at = 0; at <= 15; at++) {
		begin_compiled(&state, endless, at);
		check_caller(&state, at, ARM64_FRAME_SIZE);
	}
}

UNIT_TEST(arm64_is_not_misled_by_a_budget_that_ends_in_an_epilogue)
{
	u32 words[ARRAY_SIZE(compiled) + 64];
	struct state state;

	/* A call, a long way, and then the epilogue */
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		words[i] = i <= 5 ? compiled[i] : NOP;
	memcpy(words + 64 + 15, compiled + 15, 6 * sizeof(u32));
	for (u32 budget = 32; budget < 100; budget++) {
		begin_compiled(&state, words, 5);
		state.code.end = START + sizeof(words);
		state.code.budget = budget;
		check_caller(&state, 5,
			     budget < 79 ? ARM64_FRAME_SIZE : ARM64_RETURN);
	}
}

UNIT_TEST(arm64_finds_nothing_at_an_entry_that_has_been_overwritten)
{
	u32 patched[ARRAY_SIZE(compiled)] = { 0xd4bbd5a1 /* dcps1 #0xdead */ };
	struct state state;

	begin_compiled(&state, patched, 0);
	ck_assert_int_eq(follow(&state, 0).evidence, ARM64_NOTHING);
}

static void begin_interpreter(struct state *state, const u32 *words,
			      size_t size, u32 depth)
{
	begin(state, words, size, depth);
	state->code.pool_cache_slot = 56;
}

UNIT_TEST(arm64_tells_the_interpreters_entry_from_a_complete_frame)
{
	static const u32 entry[] = {
		0x79400063, /* ldrh w3, [x3] */
		0xcb236e88, /* sub x8, x20, x3, uxtx #3 */
		0x927ced1f, /* and sp, x8, #-16 */
		0xa9bb5bf4, /* stp x20, x22, [sp, #-80]! */
		0xa90333e8, /* stp x8, x12, [sp, #48] */
		0xa9057bfd, /* stp x29, x30, [sp, #80] */
		0x910143fd, /* add x29, sp, #80 */
		0xa90437ff, /* stp xzr, x13, [sp, #64] */
		0xd61f0120, /* br x9 */
	};
	struct arm64_outcome found;
	struct state state;

	begin_interpreter(&state, entry, sizeof(entry), 32);
	state.regs.x[12] = METHOD;
	state.regs.x[13] = CALLER_SP;
	ck_assert_uint_eq(check_caller(&state, 0, ARM64_ENTRY).method, METHOD);

	/* The frame pointer is set, but the slot for the caller's stack pointer is stale. */
	begin_interpreter(&state, entry, sizeof(entry), 96);
	save_record(&state);
	state.regs.x[13] = CALLER_SP;
	state.regs.x[ARM64_FP] = CALLER_SP - 16;
	check_caller(&state, 7, ARM64_ENTRY);
	found = follow(&state, 8);
	ck_assert_int_eq(found.evidence, ARM64_INTERPRETS);
	ck_assert_uint_eq(found.fp, CALLER_SP - 16);
}

UNIT_TEST(arm64_has_the_caller_where_the_interpreter_has_no_frame)
{
	static const u32 words[] = {
		0x927cee9f, /* and sp, x20, #-16 */
		0xd65f03c0, /* ret */
		0xaa1e03f7, /* mov x23, x30 */
		0xd63f0100, /* blr x8 */
		0xd61f02e0, /* br x23 */
	};
	struct state state;

	begin_interpreter(&state, words, sizeof(words), 64);
	state.regs.x[20] = CALLER_SP + 8;
	check_caller(&state, 0, ARM64_RETURN);
	begin_interpreter(&state, words, sizeof(words), 0);
	check_caller(&state, 2, ARM64_RETURN);
}

UNIT_TEST(arm64_takes_an_adapters_stack_pointer_from_its_register)
{
	static const u32 adapter[] = {
		0x910003ed, /* mov x13, sp */
		0xd10083ff, /* sub sp, sp, #32 */
		0xf9401d88, /* ldr x8, [x12, #56] */
		0xd61f0100, /* br x8 */
	};
	struct state state;

	for (u32 at = 0; at < ARRAY_SIZE(adapter); at++) {
		begin(&state, adapter, sizeof(adapter), at < 2 ? 0 : 32);
		state.code.sender_register = 13;
		state.regs.x[13] = at ? CALLER_SP : JUNK;
		check_caller(&state, at, ARM64_TAIL_CALL);
	}
}

/* The sanitizers judge this test too. The code has a heap block of its own for their sake. */
UNIT_TEST(arm64_stays_within_bounds_on_damaged_code)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	g_autofree u32 *words = g_new(u32, 1024);
	u32 found[ARM64_INTERPRETS + 1] = { 0 };
	struct state state;

	for (int round = 0; round < 3000; round++) {
		/* Every third round repeats one instruction, which fills any table. */
		u32 only = g_rand_int(random);

		for (int i = 0; i < 1024; i++) {
			u32 choice = round % 3 ? g_rand_int(random) : only;

			words[i] = compiled[choice % ARRAY_SIZE(compiled)];
			if (choice & 1U << 31)
				words[i] = round % 3 == 1 ?
						   g_rand_int(random) :
						   words[i] ^ 1U << choice % 32;
		}
		begin(&state, words, 1024 * sizeof(u32), 0);
		state.code.budget = 4096;
		state.code.frame_size = 48;
		state.code.pool_cache_slot = round % 2 * 56;
		found[follow(&state, round % 64).evidence]++;
	}
	ck_assert(found[ARM64_NOTHING] && found[ARM64_RETURN] &&
		  found[ARM64_INTERPRETS]);
}
