// SPDX-License-Identifier: GPL-2.0-only

#include <elfutils/libdwfl.h>

#include "symbols/dynamic-symbols.h"

#define NAMES_MAX (64U << 20)

/* libdwfl would map the file if it opened the file itself. */
static int lend_elf(Dwfl_Module *module, void **binary, const char *name,
		    Dwarf_Addr base, char **path, Elf **ret)
{
	*ret = elf_open(((const struct binary *)*binary)->fd);
	return -1;
}

/* binary_with_section() has looked for a debug file already. */
static int find_no_debug_file(Dwfl_Module *module, void **binary,
			      const char *name, Dwarf_Addr base,
			      const char *path, const char *link,
			      GElf_Word checksum, char **ret)
{
	return -1;
}

/* Returns 0 if the dynamic segment lacks @tag. */
static u64 dynamic_value(Elf *elf, s64 tag)
{
	Elf_Data *entries = NULL;
	GElf_Phdr segment;
	GElf_Dyn entry;

	for (int i = 0; !entries && gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_DYNAMIC)
			entries = elf_getdata_rawchunk(elf,
						       (off_t)segment.p_offset,
						       segment.p_filesz,
						       ELF_T_DYN);
	}
	for (int i = 0; gelf_getdyn(entries, i, &entry) && entry.d_tag; i++) {
		if (entry.d_tag == tag)
			return entry.d_un.d_val;
	}
	return 0;
}

/* The names that libdwfl gives need not end inside the file's table, so we keep a table that ends in a NUL. */
static GString *read_names(const struct binary *binary)
{
	u64 address = dynamic_value(binary->elf, DT_STRTAB);
	u64 size = dynamic_value(binary->elf, DT_STRSZ);
	GString *names = g_string_new(NULL);

	if (size <= NAMES_MAX &&
	    !binary_read(binary, address, g_string_set_size(names, size)->str,
			 size))
		g_string_truncate(names, 0);
	return names;
}

void dynamic_symbols_for_each(const struct binary *binary, symbol_fn *visit,
			      void *context)
{
	static const Dwfl_Callbacks callbacks = { lend_elf,
						  find_no_debug_file };
	Dwfl *session = dwfl_begin(&callbacks);
	Dwfl_Module *module = dwfl_report_module(session, "", 0, UINT32_MAX);
	g_autoptr(GString) names = read_names(binary);
	void **user_data;
	int count = 0;

	if (dwfl_module_info(module, &user_data, NULL, NULL, NULL, NULL, NULL,
			     NULL)) {
		*user_data = (void *)binary;
		count = dwfl_module_getsymtab(module);
	}
	for (int i = 0; i < count; i++) {
		GElf_Addr address;
		GElf_Sym sym;

		if (dwfl_module_getsym_info(module, i, &sym, &address, NULL,
					    NULL, NULL) &&
		    sym.st_name < names->len)
			visit(context,
			      sym.st_shndx == SHN_UNDEF ?
				      "" :
				      names->str + sym.st_name,
			      &sym);
	}
	dwfl_end(session);
}
