/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_FRAMES_ARCH_ARM64_MACHINE_H
#define JITPROF_RUNTIME_HOTSPOT_FRAMES_ARCH_ARM64_MACHINE_H

#include "unwind/frame.h"

/*
 * Executes arm64 instructions on a sample's registers and stack. Only the instructions that build
 * and remove frames are computed. Any other instruction makes its result unknown.
 */

enum {
	ARM64_FP = 29,
	ARM64_LINK = 30,
	ARM64_SP = 31,
	ARM64_REGISTERS,
};

/* x19 to x28, which a call of a stub or of native code preserves, as it does the frame pointer */
#define ARM64_PRESERVED 0x1ff80000U
#define ARM64_STORES_MAX 512

/* The part of the state that a path through the code has for itself. */
struct arm64_registers {
	/*
	 * The stack pointer is always known. Where it cannot be computed, it gets a made-up value,
	 * so that later stores and loads still match. Such a value is negative as an s64.
	 */
	u64 x[ARM64_REGISTERS];
	u32 known; /* a bit for each register */
	u32 nr_stores; /* how many of the machine's stores the path has made */
};

struct arm64_machine {
	struct arm64_registers regs;
	struct unwind_stack *stack;
	u32 nr_made_up;
	/* The copy of the stack is never written. These stores are laid over it. */
	struct arm64_store {
		u64 addr;
		u64 value;
		bool is_known;
	} stores[ARM64_STORES_MAX];
};

/* @word must not be a branch. Returns false if the machine has no room for a store. */
bool arm64_execute(struct arm64_machine *machine, u32 word);
/* Forgets the registers that a called function may change. */
void arm64_call(struct arm64_machine *machine);

/* Returns false if the word at @addr is not known. */
bool arm64_load(const struct arm64_machine *machine, u64 addr, u64 *ret);
bool arm64_has_stored(const struct arm64_machine *machine, u64 addr);
/* Whether @word loads or stores at an address that is based on the register @base. */
bool arm64_is_access(u32 word, u32 base);

/* Gives 0 for a register that is not known. */
static inline u64 arm64_value(const struct arm64_machine *machine, u32 reg)
{
	return machine->regs.known & 1U << reg ? machine->regs.x[reg] : 0;
}

static inline u32 arm64_bits(u32 word, u32 lowest, u32 count)
{
	return word >> lowest & ((1U << count) - 1);
}

static inline s64 arm64_signed_bits(u32 word, u32 lowest, u32 count)
{
	s64 sign = 1LL << (count - 1);

	return (arm64_bits(word, lowest, count) ^ sign) - sign;
}

#endif
