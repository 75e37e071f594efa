// SPDX-License-Identifier: GPL-2.0-only

#include <elfutils/libdwelf.h>

#include "symbols/elf-file.h"

Elf *elf_open(int fd)
{
	elf_version(EV_CURRENT);
	return elf_begin(fd, ELF_C_READ, NULL);
}

Elf_Scn *elf_section(Elf *elf, const char *name)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;
	size_t names;

	while (!elf_getshdrstrndx(elf, &names) &&
	       (section = elf_nextscn(elf, section))) {
		if (gelf_getshdr(section, &header) &&
		    header.sh_type != SHT_NOBITS &&
		    !g_strcmp0(elf_strptr(elf, names, header.sh_name), name))
			break;
	}
	return section;
}

Elf_Scn *elf_debug_section(Elf *elf, const char *name)
{
	g_autofree char *compressed = g_strconcat(".z", name + 1, NULL);

	return elf_section(elf, name) ?: elf_section(elf, compressed);
}

void elf_read_build_id(Elf *elf, struct journal_build_id *ret)
{
	const void *id;
	ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &id) : 0;

	ret->size = CLAMP(size, 0, (ssize_t)sizeof(ret->id));
	if (ret->size)
		memcpy(ret->id, id, ret->size);
}

void elf_build_id(int fd, struct journal_build_id *ret)
{
	Elf *elf = elf_open(fd);

	elf_read_build_id(elf, ret);
	elf_end(elf);
}

/* Old perf pads a short id with zeros. */
bool build_ids_match(const struct journal_build_id *a,
		     const struct journal_build_id *b)
{
	u8 first[sizeof(a->id)] = { 0 }, second[sizeof(b->id)] = { 0 };

	memcpy(first, a->id, MIN(a->size, sizeof(first)));
	memcpy(second, b->id, MIN(b->size, sizeof(second)));
	return a->size && b->size && !memcmp(first, second, sizeof(first));
}

char *build_id_text(const struct journal_build_id *id)
{
	GString *text = g_string_new(NULL);

	for (u32 i = 0; i < MIN(id->size, sizeof(id->id)); i++)
		g_string_append_printf(text, "%02x", id->id[i]);
	return g_string_free(text, FALSE);
}

char *build_id_path(const struct journal_build_id *id, const char *root,
		    const char *suffix)
{
	g_autofree char *text = build_id_text(id);

	return g_strdup_printf("%s/.build-id/%.2s/%s%s", root, text, text + 2,
			       suffix);
}
