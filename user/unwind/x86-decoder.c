// SPDX-License-Identifier: GPL-2.0-only
/*
 * Capstone takes about a microsecond for an instruction, and the searches from nearby samples pass
 * through the same instructions. So results are cached by address. A result is used again only for
 * the same bytes, which makes it right for any process and any time.
 */

#include "unwind/x86-decoder.h"

#ifdef __x86_64__

#include <capstone/capstone.h>
#include <glib.h>
#include <pthread.h>

#include "base/search.h"

#define CACHE_BITS 15
/* Neighbouring instructions get neighbouring slots, within blocks of this many bytes of code. */
#define BLOCK_SIZE 256

struct slot {
	struct x86_instruction instruction;
	u64 addr;
	u8 bytes[X86_INSTRUCTION_SIZE_MAX];
};

/* Capstone sorts tables of its own at their first use, so only one thread at a time may call it. */
static pthread_mutex_t decoder_lock = PTHREAD_MUTEX_INITIALIZER;
static csh decoder;
static cs_insn *decoded;

/* Each thread has a cache. The key frees it when the thread ends, and the pointer is faster. */
static GPrivate cache_key = G_PRIVATE_INIT(g_free);
static __thread struct slot *cache;

/* In DWARF's order, each with its parts. The parts of r8 to r15 have numbers in a row. */
static const u16 registers[8][5] = {
	{ X86_REG_RAX, X86_REG_EAX, X86_REG_AX, X86_REG_AL, X86_REG_AH },
	{ X86_REG_RDX, X86_REG_EDX, X86_REG_DX, X86_REG_DL, X86_REG_DH },
	{ X86_REG_RCX, X86_REG_ECX, X86_REG_CX, X86_REG_CL, X86_REG_CH },
	{ X86_REG_RBX, X86_REG_EBX, X86_REG_BX, X86_REG_BL, X86_REG_BH },
	{ X86_REG_RSI, X86_REG_ESI, X86_REG_SI, X86_REG_SIL },
	{ X86_REG_RDI, X86_REG_EDI, X86_REG_DI, X86_REG_DIL },
	{ X86_REG_RBP, X86_REG_EBP, X86_REG_BP, X86_REG_BPL },
	{ X86_REG_RSP, X86_REG_ESP, X86_REG_SP, X86_REG_SPL },
};
static const u16 parts_of_r8[] = { X86_REG_R8, X86_REG_R8D, X86_REG_R8W,
				   X86_REG_R8B };

/* Returns DWARF's number for a general register, or -1. Only the @widths widest parts count. */
static s8 number_among(unsigned int reg, size_t widths)
{
	for (size_t width = 0; reg && width < widths; width++) {
		for (s8 number = 0; number < 8; number++) {
			if (registers[number][width] == reg)
				return number;
		}
		if (width < ARRAY_SIZE(parts_of_r8) &&
		    reg - parts_of_r8[width] < 8)
			return (s8)(8 + reg - parts_of_r8[width]);
	}
	return -1;
}

static s8 number_of(unsigned int reg)
{
	return number_among(reg, ARRAY_SIZE(*registers));
}

static struct x86_operand operand_at(u8 index)
{
	const cs_x86_op *op = &decoded->detail->x86.operands[index];

	if (index >= decoded->detail->x86.op_count)
		return (struct x86_operand){ 0, -1, X86_ABSENT };
	if (op->type == X86_OP_REG)
		return (struct x86_operand){ 0, number_of(op->reg),
					     X86_REGISTER, op->size };
	if (op->type == X86_OP_IMM)
		return (struct x86_operand){ op->imm, -1, X86_IMMEDIATE,
					     op->size };
	return (struct x86_operand){ op->mem.disp,
				     number_among(op->mem.base, 1), X86_MEMORY,
				     op->size, op->mem.index };
}

static u16 written_registers(void)
{
	u8 nr_read, nr_written = 0;
	cs_regs read, written;
	u16 all = 0;

	cs_regs_access(decoder, decoded, read, &nr_read, written, &nr_written);
	for (u8 i = 0; i < nr_written; i++) {
		s8 number = number_of(written[i]);

		if (number >= 0)
			all |= 1U << number;
	}
	return all;
}

static enum x86_operation operation(void)
{
	switch (decoded->id) {
	case X86_INS_PUSH:
		return X86_PUSH;
	case X86_INS_POP:
		return X86_POP;
	case X86_INS_ADD:
		return X86_ADD;
	case X86_INS_SUB:
		return X86_SUB;
	case X86_INS_MOV:
		return X86_MOV;
	case X86_INS_LEA:
		return X86_LEA;
	case X86_INS_LEAVE:
		return X86_LEAVE;
	case X86_INS_RET:
		return X86_RET;
	case X86_INS_CALL:
		return X86_CALL;
	case X86_INS_JMP:
		return X86_JMP;
	case X86_INS_INT3:
	case X86_INS_HLT:
	case X86_INS_UD2:
		return X86_TRAP;
	default:
		return cs_insn_group(decoder, decoded, X86_GRP_JUMP) ?
			       X86_BRANCH :
			       X86_OTHER;
	}
}

static void open_decoder(void)
{
	if (cs_open(CS_ARCH_X86, CS_MODE_64, &decoder) ||
	    cs_option(decoder, CS_OPT_DETAIL, CS_OPT_ON))
		g_error("Capstone cannot decode x86-64");
	decoded = cs_malloc(decoder);
}

static struct slot *slot_for(u64 addr)
{
	if (!cache) {
		cache = g_new0(struct slot, 1U << CACHE_BITS);
		g_private_set(&cache_key, cache);
	}
	return &cache[(hash_bits(addr / BLOCK_SIZE, CACHE_BITS) +
		       addr % BLOCK_SIZE / 2) %
		      (1U << CACHE_BITS)];
}

static bool holds(const struct slot *slot, const u8 *code, size_t size,
		  u64 addr)
{
	return slot->addr == addr && slot->instruction.size &&
	       slot->instruction.size <= size &&
	       !memcmp(slot->bytes, code, slot->instruction.size);
}

static bool decode_into(struct slot *slot, const u8 *code, size_t size,
			u64 addr)
{
	uint64_t next = addr;

	if (!decoder)
		open_decoder();
	size = MIN(size, sizeof(slot->bytes));
	if (!cs_disasm_iter(decoder, &code, &size, &next, decoded))
		return false;

	*slot = (struct slot){ { { operand_at(0), operand_at(1) },
				 written_registers(),
				 operation(),
				 decoded->size },
			       addr };
	memcpy(slot->bytes, decoded->bytes, decoded->size);
	return true;
}

const struct x86_instruction *x86_decode(const u8 *code, size_t size, u64 addr)
{
	struct slot *slot = slot_for(addr);
	bool is_valid;

	if (holds(slot, code, size, addr))
		return &slot->instruction;
	pthread_mutex_lock(&decoder_lock);
	is_valid = decode_into(slot, code, size, addr);
	pthread_mutex_unlock(&decoder_lock);
	return is_valid ? &slot->instruction : NULL;
}

#endif
