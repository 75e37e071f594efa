/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_UNWIND_X86_DECODER_H
#define JITPROF_UNWIND_X86_DECODER_H

#include <stddef.h>

#include "base/types.h"

/* Decodes x86-64 instructions, as far as they affect the stack and the general registers. */

#define X86_REGISTERS 16
#define X86_INSTRUCTION_SIZE_MAX 15

enum x86_operation {
	X86_OTHER,
	X86_PUSH,
	X86_POP,
	X86_ADD,
	X86_SUB,
	X86_MOV,
	X86_LEA,
	X86_LEAVE,
	X86_RET,
	X86_CALL,
	X86_JMP,
	X86_BRANCH, /* a conditional jump */
	X86_TRAP, /* the next instruction does not run */
};

enum x86_operand_type {
	X86_ABSENT,
	X86_REGISTER,
	X86_IMMEDIATE,
	X86_MEMORY,
};

struct x86_operand {
	s64 value; /* an immediate, which is an address for a jump; or a displacement */
	/*
	 * DWARF's number for the general register that the operand is a part of, or for the 64-bit
	 * base of an address; or -1.
	 */
	s8 reg;
	u8 type;
	u8 size; /* in bytes */
	bool has_index;
};

struct x86_instruction {
	struct x86_operand operands[2]; /* the destination comes first */
	u16 written; /* a bit for each general register that the instruction changes */
	u8 operation;
	u8 size;
};

/*
 * Decodes the instruction at @addr, whose bytes begin the @size bytes at @code. Returns NULL if they
 * are no instruction. The result lasts until the next call.
 */
const struct x86_instruction *x86_decode(const u8 *code, size_t size, u64 addr);

#endif
