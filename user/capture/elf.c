// SPDX-License-Identifier: GPL-2.0-only

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "capture/elf.h"
#include "capture/plt.h"

#define DEBUG_DIR "/usr/lib/debug/.build-id/"

static GArray *code_segments(Elf *elf)
{
	GArray *segments = g_array_new(FALSE, FALSE, sizeof(GElf_Phdr));
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
			g_array_append_val(segments, segment);
	}
	return segments;
}

static const GElf_Phdr *segment_at(const GArray *segments, u64 addr)
{
	for (guint i = 0; i < segments->len; i++) {
		const GElf_Phdr *segment =
			&g_array_index(segments, GElf_Phdr, i);

		if (addr - segment->p_vaddr < segment->p_filesz)
			return segment;
	}
	return NULL;
}

static bool is_function(const GElf_Sym *sym)
{
	int type = GELF_ST_TYPE(sym->st_info);

	return sym->st_shndx != SHN_UNDEF && sym->st_size &&
	       (type == STT_FUNC || type == STT_GNU_IFUNC ||
		type == STT_NOTYPE);
}

static void add_section(struct symtab *symtab, const GArray *segments, Elf *elf,
			Elf_Scn *section, size_t strings)
{
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Sym sym;

	for (int i = 0; data && gelf_getsym(data, i, &sym); i++) {
		const GElf_Phdr *segment = segment_at(segments, sym.st_value);
		const char *name = elf_strptr(elf, strings, sym.st_name);

		/* A name with a symbol version has a plain twin. */
		if (segment && name && *name && is_function(&sym))
			symtab_add(symtab,
				   sym.st_value - segment->p_vaddr +
					   segment->p_offset,
				   sym.st_size, name,
				   GELF_ST_BIND(sym.st_info) != STB_LOCAL &&
					   !strchr(name, '@'));
	}
}

static bool add_table(struct symtab *symtab, const GArray *segments, Elf *elf,
		      GElf_Word type)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while ((section = elf_nextscn(elf, section))) {
		if (gelf_getshdr(section, &header) && header.sh_type == type) {
			add_section(symtab, segments, elf, section,
				    header.sh_link);
			return true;
		}
	}
	return false;
}

static int open_debug_file(Elf *elf)
{
	g_autoptr(GString) path = g_string_new(DEBUG_DIR);
	const void *id;
	ssize_t size = dwelf_elf_gnu_build_id(elf, &id);

	for (ssize_t i = 0; i < size; i++)
		g_string_append_printf(path, i ? "%02x" : "%02x/",
				       ((const u8 *)id)[i]);
	g_string_append(path, ".debug");
	return open(path->str, O_RDONLY | O_CLOEXEC);
}

static void add_debug_file(struct symtab *symtab, const GArray *segments,
			   Elf *elf)
{
	int fd = open_debug_file(elf);
	Elf *debug;

	if (fd < 0)
		return;
	debug = elf_begin(fd, ELF_C_READ, NULL);
	add_table(symtab, segments, debug, SHT_SYMTAB);
	elf_end(debug);
	close(fd);
}

/* libelf's functions take NULL, and pass the failure on. */
static void add_and_end(struct symtab *symtab, Elf *elf)
{
	g_autoptr(GArray) segments = code_segments(elf);

	if (!add_table(symtab, segments, elf, SHT_SYMTAB)) {
		add_table(symtab, segments, elf, SHT_DYNSYM);
		add_debug_file(symtab, segments, elf);
	}
	plt_add_symbols(symtab, elf);
	elf_end(elf);
}

/* Reads and does not map, so that a file cut short cannot raise SIGBUS. */
void elf_add_file_symbols(struct symtab *symtab, int fd)
{
	elf_version(EV_CURRENT);
	add_and_end(symtab, elf_begin(fd, ELF_C_READ, NULL));
}

/* Every process of our word size has the same vDSO as we have. */
void elf_add_vdso_symbols(struct symtab *symtab)
{
	const Elf64_Ehdr *header = (const void *)getauxval(AT_SYSINFO_EHDR);
	g_autofree char *copy = NULL;
	size_t size;

	if (!header)
		return;
	size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
	copy = g_memdup2(header, size);
	elf_version(EV_CURRENT);
	add_and_end(symtab, elf_memory(copy, size));
}

void elf_build_id(int fd, struct journal_build_id *ret)
{
	const void *id;
	ssize_t size;
	Elf *elf;

	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	size = elf ? dwelf_elf_gnu_build_id(elf, &id) : 0;
	ret->size = CLAMP(size, 0, (ssize_t)sizeof(ret->id));
	if (ret->size)
		memcpy(ret->id, id, ret->size);
	elf_end(elf);
}
