// SPDX-License-Identifier: GPL-2.0-only

#include <capstone/capstone.h>
#include <elf.h>

#include "base/search.h"
#include "format/machine-code/decode.h"
#include "format/machine-code/x86-length.h"

#define ARM64_INSTRUCTION_SIZE 4

struct decoder {
	const struct machine_code *code;
	csh handle;
	cs_insn *decoded;
	GStringChunk *texts;
	/* The register that the previous instruction has set to a constant, or 0 */
	unsigned int set_register;
	u64 constant;
};

static bool is_in(const struct decoder *decoder, unsigned int group)
{
	return cs_insn_group(decoder->handle, decoder->decoded, group);
}

/* JITs reach a distant target through a register, which they set just before. */
static void follow_x86(struct decoder *decoder, struct instruction *ret)
{
	const cs_insn *decoded = decoder->decoded;
	const cs_x86_op *operand = decoded->detail->x86.operands;
	unsigned int set_register = decoder->set_register;

	decoder->set_register = 0;
	if (decoded->id == X86_INS_MOVABS && operand[0].type == X86_OP_IMM &&
	    operand[1].type == X86_OP_REG) {
		decoder->set_register = operand[1].reg;
		decoder->constant = operand[0].imm;
	}

	if (is_in(decoder, CS_GRP_RET) || decoded->id == X86_INS_HLT ||
	    decoded->id == X86_INS_UD2 || decoded->id == X86_INS_INT3)
		ret->flow = FLOW_END;
	else if (is_in(decoder, CS_GRP_CALL))
		ret->flow = FLOW_CALL;
	else if (decoded->id == X86_INS_JMP)
		ret->flow = FLOW_JUMP;
	else if (is_in(decoder, CS_GRP_JUMP) ||
		 is_in(decoder, CS_GRP_BRANCH_RELATIVE))
		ret->flow = FLOW_BRANCH;

	if (ret->flow == FLOW_NEXT || ret->flow == FLOW_END)
		return;
	if (operand->type == X86_OP_IMM)
		ret->target = operand->imm;
	else if (operand->type == X86_OP_REG && operand->reg == set_register)
		ret->target = decoder->constant;
	else if (operand->type == X86_OP_MEM &&
		 operand->mem.base == X86_REG_RIP)
		ret->slot =
			decoded->address + decoded->size + operand->mem.disp;
}

static void follow_arm64(const struct decoder *decoder, struct instruction *ret)
{
	const cs_insn *decoded = decoder->decoded;
	const cs_arm64 *detail = &decoded->detail->arm64;
	const cs_arm64_op *last =
		&detail->operands[MAX(detail->op_count, 1) - 1];

	if (decoded->id == ARM64_INS_RET || decoded->id == ARM64_INS_BRK)
		ret->flow = FLOW_END;
	else if (decoded->id == ARM64_INS_BL || decoded->id == ARM64_INS_BLR)
		ret->flow = FLOW_CALL;
	else if (decoded->id == ARM64_INS_BR ||
		 (decoded->id == ARM64_INS_B &&
		  !strchr(decoded->mnemonic, '.')))
		ret->flow = FLOW_JUMP;
	else if (is_in(decoder, CS_GRP_JUMP))
		ret->flow = FLOW_BRANCH;

	if (ret->flow != FLOW_NEXT && ret->flow != FLOW_END &&
	    last->type == ARM64_OP_IMM)
		ret->target = last->imm;
}

static void set_text(const struct decoder *decoder, struct instruction *ret)
{
	const u8 *bytes = decoder->code->bytes + ret->offset;
	g_autoptr(GString) text = NULL;

	if (!decoder->texts)
		return;
	text = g_string_new(NULL);
	if (ret->is_decoded)
		g_string_printf(text, "%-7s %s", decoder->decoded->mnemonic,
				decoder->decoded->op_str);
	else
		g_string_assign(text, "(not decoded)");
	for (u8 i = 0; !ret->is_decoded && i < ret->size; i++)
		g_string_append_printf(text, " %02x", bytes[i]);
	ret->text = g_string_chunk_insert_const(decoder->texts,
						g_strchomp(text->str));
}

/*
 * The instruction ends by @limit. Capstone lacks newer instructions, and gives some others the wrong length,
 * after which all the rest would be wrong too.
 */
static struct instruction decode_one(struct decoder *decoder, u32 offset,
				     u32 limit)
{
	const struct machine_code *code = decoder->code;
	const u8 *bytes = code->bytes + offset;
	struct instruction ret = { offset };
	size_t left = limit - offset, length = 0;
	uint64_t addr = code->addr + offset;

	if (code->machine == EM_AARCH64)
		length = MIN(left, ARM64_INSTRUCTION_SIZE);
	else if (code->machine == EM_X86_64)
		length = x86_length_of_newer(bytes, left);

	ret.is_decoded = cs_disasm_iter(decoder->handle, &bytes, &left, &addr,
					decoder->decoded) &&
			 (!length || length == decoder->decoded->size);
	ret.size = ret.is_decoded ? decoder->decoded->size : MAX(length, 1);
	if (ret.is_decoded && code->machine == EM_AARCH64)
		follow_arm64(decoder, &ret);
	else if (ret.is_decoded)
		follow_x86(decoder, &ret);
	set_text(decoder, &ret);
	return ret;
}

static bool open_decoder(struct decoder *decoder)
{
	u32 machine = decoder->code->machine;

	if (machine == EM_AARCH64 ?
		    cs_open(CS_ARCH_ARM64, CS_MODE_ARM, &decoder->handle) :
		    (machine != EM_X86_64 && machine != EM_386) ||
			    cs_open(CS_ARCH_X86,
				    machine == EM_386 ? CS_MODE_32 : CS_MODE_64,
				    &decoder->handle))
		return false;
	if (machine != EM_AARCH64)
		cs_option(decoder->handle, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
	cs_option(decoder->handle, CS_OPT_DETAIL, CS_OPT_ON);
	decoder->decoded = cs_malloc(decoder->handle);
	return true;
}

GArray *machine_code_decode(const struct machine_code *code,
			    GStringChunk *texts)
{
	struct decoder decoder = { code, .texts = texts };
	const GArray *starts = code->starts;
	guint next = 0;
	GArray *all;

	if (!open_decoder(&decoder))
		return NULL;
	all = g_array_new(FALSE, FALSE, sizeof(struct instruction));
	for (u32 offset = 0; offset < code->size;) {
		struct instruction instruction;
		u32 limit = code->size;

		while (starts && next < starts->len &&
		       g_array_index(starts, u32, next) <= offset)
			next++;
		if (starts && next < starts->len)
			limit = MIN(limit, g_array_index(starts, u32, next));
		instruction = decode_one(&decoder, offset, limit);
		g_array_append_val(all, instruction);
		offset += instruction.size;
	}
	cs_free(decoder.decoded, 1);
	cs_close(&decoder.handle);
	return all;
}

guint machine_code_index(const GArray *instructions, u64 offset)
{
	const struct instruction *all = (const void *)instructions->data;

	return COUNT_UP_TO(instructions->len, i, all[i].offset, offset) - 1;
}
