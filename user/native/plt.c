// SPDX-License-Identifier: GPL-2.0-only
/* The stubs through which x86-64 code calls other libraries have no symbols. */

#include <gelf.h>

#include "base/search.h"
#include "native/plt.h"

/* jmp *DISTANCE(%rip) */
#define JUMP "\xff\x25"
#define JUMP_SIZE 6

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

		if (type == R_X86_64_IRELATIVE)
			g_hash_table_insert(names, hash_key(rela.r_offset),
					    "ifunc");
		else if ((type == R_X86_64_JUMP_SLOT ||
			  type == R_X86_64_GLOB_DAT) &&
			 gelf_getsym(elf_getdata(symbols, NULL),
				     (int)GELF_R_SYM(rela.r_info), &sym))
			g_hash_table_insert(names, hash_key(rela.r_offset),
					    elf_strptr(elf, table.sh_link,
						       sym.st_name));
	}
}

/* Each stub is known by the slot that it jumps through. */
static void add_stubs(struct symtab *symtab, GHashTable *names,
		      Elf_Scn *section, const GElf_Shdr *header)
{
	Elf_Data *data = elf_getdata(section, NULL);
	size_t size = header->sh_entsize == 8 ? 8 : 16;

	for (size_t at = 0; data && data->d_buf && at + size <= data->d_size;
	     at += size) {
		const u8 *stub = (const u8 *)data->d_buf + at;
		const u8 *jump = memmem(stub, size - 4, JUMP, 2);
		g_autofree char *label = NULL;
		const char *name;
		gint32 distance;

		if (!jump)
			continue;
		memcpy(&distance, jump + 2, sizeof(distance));
		name = g_hash_table_lookup(names,
					   hash_key(header->sh_addr + at +
						    (jump - stub) + JUMP_SIZE +
						    distance));
		if (!name)
			continue;
		label = g_strconcat(name, PLT_SUFFIX, NULL);
		symtab_add(symtab, header->sh_offset + at, size, label, 0);
	}
}

void plt_add_symbols(struct symtab *symtab, Elf *elf)
{
	g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	GElf_Ehdr file;
	size_t strings;

	if (!gelf_getehdr(elf, &file) || file.e_machine != EM_X86_64 ||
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
			add_stubs(symtab, names, section, &header);
	}
}
