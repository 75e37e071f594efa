// SPDX-License-Identifier: GPL-2.0-only

#include <elfutils/libdwfl.h>

#include "symbols/dynamic-symbols.h"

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

void dynamic_symbols_for_each(const struct binary *binary, symbol_fn *visit,
			      void *context)
{
	static const Dwfl_Callbacks callbacks = { lend_elf,
						  find_no_debug_file };
	Dwfl *session = dwfl_begin(&callbacks);
	Dwfl_Module *module = dwfl_report_module(session, "", 0, UINT32_MAX);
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
		const char *name = dwfl_module_getsym_info(module, i, &sym,
							   &address, NULL, NULL,
							   NULL);

		if (name)
			visit(context, sym.st_shndx == SHN_UNDEF ? "" : name,
			      &sym);
	}
	dwfl_end(session);
}
