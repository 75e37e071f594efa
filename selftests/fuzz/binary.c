// SPDX-License-Identifier: GPL-2.0-only
/* The input is an ELF file. Its symbols are read, and the lines and the unwind rules of some of its code. */

#include <sys/mman.h>
#include <unistd.h>

#include "base/outfile.h"
#include "lib/harness.h"
#include "symbols/source-lines.h"
#include "symbols/symbols.h"
#include "unwind/cfi.h"

#define OFFSETS_MAX 64

static void read_code(int fd, struct source_lines *lines,
		      const struct symtab *symtab)
{
	g_autoptr(GHashTable) scope_ids = g_hash_table_new(NULL, NULL);
	const GElf_Phdr *code = (const void *)lines->binary.segments->data;
	u32 scopes = 0;
	struct line_output output = { journal_memory_create(), 2, 0, &scopes,
				      scope_ids };
	struct cfi *cfi = cfi_open(fd);

	for (u64 i = 0; lines->binary.segments->len && i < OFFSETS_MAX; i++) {
		u64 offset = code->p_offset + code->p_filesz / OFFSETS_MAX * i;

		source_lines_write(lines, &output, offset,
				   symtab_find(symtab, offset));
		cfi_rule_at(cfi, offset);
		cfi_function_at(cfi, offset);
	}
	g_free(source_lines_problem(lines, ""));
	cfi_close(cfi);
	g_bytes_unref(journal_memory_close(output.journal));
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	int fd = memfd_create("binary", 0);
	struct symtab *symtab = symtab_create();
	struct source_lines *lines;

	g_assert(!outfile_write_all(fd, (const char *)data, size));
	lines = source_lines_open(fd);
	symbols_add(symtab, &lines->binary, NULL);
	read_code(fd, lines, symtab);
	source_lines_close(lines);
	symtab_destroy(symtab);
	close(fd);
	return 0;
}
