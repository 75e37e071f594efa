// SPDX-License-Identifier: GPL-2.0-only

#include <gelf.h>

#include "base/search.h"
#include "symbols/plt.h"

/* jmp *DISTANCE(%rip) */
#define JUMP "\xff\x25"
#define JUMP_SIZE 6

#define ARM64_ADRP_X16 0x90000010
#define ARM64_LDR_X17 0xf9400211
#define ARM64_BR_X17 0xd61f0220
#define ARM64_BTI_C 0xd503245f

static void add_slots(GHashTable *names, Elf *elf, Elf_Scn *section,
		      const GElf_Shdr *header)
{
	Elf_Scn *symbols = elf_getscn(elf, header->sh_link);
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Shdr table;
	GElf_Rela rela;
	GElf_Sym sym;

	if (!gelf_getshdr(symbols, &table))
		return;
	for (int i = 0; data && gelf_getrela(data, i, &rela); i++) {
		u32 type = GELF_R_TYPE(rela.r_info);

		if (type == R_X86_64_IRELATIVE || type == R_AARCH64_IRELATIVE)
			g_hash_table_insert(names, hash_key(rela.r_offset),
					    "ifunc");
		else if ((type == R_X86_64_JUMP_SLOT ||
			  type == R_X86_64_GLOB_DAT ||
			  type == R_AARCH64_JUMP_SLOT) &&
			 gelf_getsym(elf_getdata(symbols, NULL),
				     (int)GELF_R_SYM(rela.r_info), &sym))
			g_hash_table_insert(names, hash_key(rela.r_offset),
					    elf_strptr(elf, table.sh_link,
						       sym.st_name));
	}
}

/* A stub is named after the GOT slot that it jumps through. */
static void add_stub(struct symtab *symtab, GHashTable *names, u64 slot,
		     u64 offset, u64 size)
{
	const char *name = g_hash_table_lookup(names, hash_key(slot));
	g_autofree char *label = name ? g_strconcat(name, PLT_SUFFIX, NULL) :
					NULL;

	if (label)
		symtab_add(symtab, offset, size, label, 0);
}

static void add_x86_64_stubs(struct symtab *symtab, GHashTable *names,
			     Elf_Scn *section, const GElf_Shdr *header)
{
	Elf_Data *data = elf_getdata(section, NULL);
	size_t size = header->sh_entsize == 8 ? 8 : 16;

	for (size_t at = 0; data && data->d_buf && at + size <= data->d_size;
	     at += size) {
		const u8 *stub = (const u8 *)data->d_buf + at;
		const u8 *jump = memmem(stub, size - 4, JUMP, 2);
		gint32 distance;

		if (!jump)
			continue;
		memcpy(&distance, jump + 2, sizeof(distance));
		add_stub(symtab, names,
			 header->sh_addr + at + (jump - stub) + JUMP_SIZE +
				 distance,
			 header->sh_offset + at, size);
	}
}

/*
 * A stub is "adrp x16, PAGE; ldr x17, [x16, OFFSET]" and so on up to "br x17". Hardening makes
 * stubs longer.
 */
static void add_arm64_stubs(struct symtab *symtab, GHashTable *names,
			    Elf_Scn *section, const GElf_Shdr *header)
{
	Elf_Data *data = elf_getdata(section, NULL);
	size_t count = data && data->d_buf ? data->d_size / sizeof(u32) : 0;
	g_autofree u32 *words = count ? g_memdup2(data->d_buf, data->d_size) :
					NULL;
	u64 slot = 0, start = 0;

	for (size_t i = 0; i < count; i++) {
		if ((words[i] & 0x9f00001f) == ARM64_ADRP_X16) {
			/* 21 bits with a sign, of which the lowest two lie apart */
			s32 pages =
				(s32)(words[i] << 8 & 0xffffe000) / (1 << 11) +
				(s32)(words[i] >> 29 & 3);

			slot = ((header->sh_addr + 4 * i) & ~0xfffULL) +
			       (u64)pages * 0x1000;
			start = i - (i && words[i - 1] == ARM64_BTI_C);
		} else if ((words[i] & 0xffc003ff) == ARM64_LDR_X17) {
			slot += (words[i] >> 10 & 0xfff) * sizeof(u64);
		} else if (words[i] == ARM64_BR_X17) {
			add_stub(symtab, names, slot,
				 header->sh_offset + 4 * start,
				 4 * (i + 1 - start));
		}
	}
}

void plt_add_symbols(struct symtab *symtab, Elf *elf)
{
	g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	GElf_Ehdr file;
	size_t strings;

	if (!gelf_getehdr(elf, &file) ||
	    (file.e_machine != EM_X86_64 && file.e_machine != EM_AARCH64) ||
	    elf_getshdrstrndx(elf, &strings))
		return;
	while ((section = elf_nextscn(elf, section))) {
		if (gelf_getshdr(section, &header) &&
		    header.sh_type == SHT_RELA)
			add_slots(names, elf, section, &header);
	}
	while ((section = elf_nextscn(elf, section))) {
		if (gelf_getshdr(section, &header) &&
		    g_str_has_prefix(elf_strptr(elf, strings, header.sh_name) ?:
					     "",
				     ".plt"))
			(file.e_machine == EM_X86_64 ?
				 add_x86_64_stubs :
				 add_arm64_stubs)(symtab, names, section,
						  &header);
	}
}
