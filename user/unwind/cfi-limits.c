// SPDX-License-Identifier: GPL-2.0-only

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "base/cursor.h"
#include "symbols/binary.h"
#include "unwind/cfi-limits.h"

#define REGISTERS_MAX 256
#define STATES_MAX 64
#define HIGH_BITS 0xc0

/*
 * Each instruction's operands: r is a register, n a number, b a block, and a digit that many
 * bytes.
 */
static const char *const operands[0x40] = {
	[DW_CFA_nop] = "",
	[DW_CFA_advance_loc1] = "1",
	[DW_CFA_advance_loc2] = "2",
	[DW_CFA_advance_loc4] = "4",
	[DW_CFA_offset_extended] = "rn",
	[DW_CFA_restore_extended] = "r",
	[DW_CFA_undefined] = "r",
	[DW_CFA_same_value] = "r",
	[DW_CFA_register] = "rr",
	[DW_CFA_remember_state] = "",
	[DW_CFA_restore_state] = "",
	[DW_CFA_def_cfa] = "rn",
	[DW_CFA_def_cfa_register] = "r",
	[DW_CFA_def_cfa_offset] = "n",
	[DW_CFA_def_cfa_expression] = "b",
	[DW_CFA_expression] = "rb",
	[DW_CFA_offset_extended_sf] = "rn",
	[DW_CFA_def_cfa_sf] = "rn",
	[DW_CFA_def_cfa_offset_sf] = "n",
	[DW_CFA_val_offset] = "rn",
	[DW_CFA_val_offset_sf] = "rn",
	[DW_CFA_val_expression] = "rb",
#ifdef __aarch64__
	[DW_CFA_AARCH64_negate_ra_state] = "",
#endif
	[DW_CFA_GNU_args_size] = "n",
	[DW_CFA_GNU_negative_offset_extended] = "rn",
};

static u64 take_number(struct cursor *rest)
{
	u8 byte = 0x80;
	u64 sum = 0;

	for (int shift = 0;
	     shift < 64 && byte & 0x80 && cursor_read(rest, &byte, 1);
	     shift += 7)
		sum |= (u64)(byte & 0x7f) << shift;
	return sum;
}

static bool take_operand(struct cursor *rest, char kind)
{
	if (g_ascii_isdigit(kind))
		return cursor_take(rest, kind - '0');
	if (kind == 'b')
		return cursor_take(rest, take_number(rest));
	return take_number(rest) < REGISTERS_MAX || kind == 'n';
}

static bool instructions_are_within_limits(struct cursor rest)
{
	int states = 0;
	u8 code;

	while (cursor_read(&rest, &code, 1)) {
		const char *kinds = (code & HIGH_BITS) == DW_CFA_offset ? "n" :
				    code & HIGH_BITS			? "" :
						       operands[code];

		states += (code == DW_CFA_remember_state) -
			  (code == DW_CFA_restore_state);
		if (!kinds || states > STATES_MAX)
			return false;
		for (; *kinds; kinds++) {
			if (!take_operand(&rest, *kinds))
				return false;
		}
	}
	return true;
}

static u64 pointer_size(u8 encoding)
{
	return (encoding & 7) == DW_EH_PE_udata4 ? 4 :
	       encoding & 3			 ? UINT32_MAX :
						   8;
}

/* A function's instructions follow its start, its size, and any data that its CIE announces. */
static bool function_is_within_limits(const Dwarf_FDE *function,
				      const Dwarf_CIE *common)
{
	struct cursor data = { common->augmentation_data,
			       common->augmentation_data_size };
	struct cursor rest = { function->start,
			       function->end - function->start };
	u8 encoding = DW_EH_PE_absptr, byte = 0;

	for (const char *letter = common->augmentation; *letter; letter++) {
		if (strchr("PLR", *letter) && !cursor_read(&data, &byte, 1))
			return false;
		if (*letter == 'P' && !cursor_take(&data, pointer_size(byte)))
			return false;
		encoding = *letter == 'R' ? byte : encoding;
	}
	return cursor_take(&rest, 2 * pointer_size(encoding)) &&
	       (*common->augmentation != 'z' || take_operand(&rest, 'b')) &&
	       instructions_are_within_limits(rest);
}

bool cfi_is_within_limits(Elf *elf, Elf_Data *data, bool is_eh)
{
	const u8 *ident = (const u8 *)elf_getident(elf, NULL);
	bool is_within_limits = data;
	Dwarf_CFI_Entry entry, common;
	Dwarf_Off at = 0, unused;

	while (is_within_limits &&
	       !dwarf_next_cfi(ident, data, is_eh, at, &at, &entry)) {
		const Dwarf_CIE *cie = &entry.cie;

		if (dwarf_cfi_cie_p(&entry))
			is_within_limits =
				cie->return_address_register < REGISTERS_MAX &&
				instructions_are_within_limits((struct cursor){
					cie->initial_instructions,
					cie->initial_instructions_end -
						cie->initial_instructions });
		else
			is_within_limits =
				!dwarf_next_cfi(ident, data, is_eh,
						entry.fde.CIE_pointer, &unused,
						&common) &&
				dwarf_cfi_cie_p(&common) &&
				function_is_within_limits(&entry.fde,
							  &common.cie);
	}
	return is_within_limits;
}
