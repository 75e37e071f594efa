// SPDX-License-Identifier: GPL-2.0-only

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "process/view.h"
#include "symbols/binary.h"

#define DEBUG_PATH "/usr/lib/debug"
/* libdw reads all of a file's DWARF into memory. */
#define INFO_MAX (512U << 20)

static Elf *begin(int fd)
{
	elf_version(EV_CURRENT);
	return elf_begin(fd, ELF_C_READ, NULL);
}

void binary_open(struct binary *binary, int fd)
{
	GElf_Phdr segment;

	*binary = (struct binary){ fd, begin(fd),
				   g_array_new(FALSE, FALSE, sizeof(segment)) };
	for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
			g_array_append_val(binary->segments, segment);
	}
}

static void close_side_file(struct side_file *file)
{
	if (file->elf)
		close(file->fd);
	g_clear_pointer(&file->elf, elf_end);
}

void binary_close(struct binary *binary)
{
	dwarf_end(binary->shared_dwarf);
	close_side_file(&binary->shared);
	close_side_file(&binary->debug);
	elf_end(binary->elf);
	g_array_unref(binary->segments);
}

int binary_copy_vdso(void)
{
	const Elf64_Ehdr *header = (const void *)getauxval(AT_SYSINFO_EHDR);
	int fd = header ? memfd_create("vdso", MFD_CLOEXEC) : -1;

	if (fd < 0 || write(fd, header,
			    header->e_shoff + (size_t)header->e_shnum *
						      header->e_shentsize) > 0)
		return fd;
	close(fd);
	return -1;
}

u64 binary_address(const struct binary *binary, u64 offset)
{
	const GElf_Phdr *all = (const void *)binary->segments->data;

	for (guint i = 0; i < binary->segments->len; i++) {
		if (offset - all[i].p_offset < all[i].p_filesz)
			return offset - all[i].p_offset + all[i].p_vaddr;
	}
	return 0;
}

u64 binary_offset(const struct binary *binary, u64 address)
{
	const GElf_Phdr *all = (const void *)binary->segments->data;

	for (guint i = 0; i < binary->segments->len; i++) {
		if (address - all[i].p_vaddr < all[i].p_filesz)
			return address - all[i].p_vaddr + all[i].p_offset;
	}
	return 0;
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

char *binary_read_string(const struct binary *binary, Elf *elf, size_t section,
			 u64 offset)
{
	int fd = elf == binary->elf ? binary->fd : binary->debug.fd;
	g_autoptr(GString) text = g_string_new(NULL);
	GElf_Shdr header;
	char chunk[256];

	if (!gelf_getshdr(elf_getscn(elf, section), &header) ||
	    header.sh_type != SHT_STRTAB || header.sh_flags & SHF_COMPRESSED)
		return NULL;
	while (offset < header.sh_size) {
		ssize_t size =
			pread(fd, chunk,
			      MIN(sizeof(chunk), header.sh_size - offset),
			      (off_t)(header.sh_offset + offset));

		if (size <= 0)
			break;
		g_string_append_len(text, chunk, size);
		if (memchr(chunk, 0, size))
			return g_string_free(g_steal_pointer(&text), FALSE);
		offset += size;
	}
	return NULL;
}

static void read_build_id(Elf *elf, struct journal_build_id *ret)
{
	const void *id;
	ssize_t size = elf ? dwelf_elf_gnu_build_id(elf, &id) : 0;

	ret->size = CLAMP(size, 0, (ssize_t)sizeof(ret->id));
	if (ret->size)
		memcpy(ret->id, id, ret->size);
}

void elf_build_id(int fd, struct journal_build_id *ret)
{
	Elf *elf = begin(fd);

	read_build_id(elf, ret);
	elf_end(elf);
}

/* Does nothing if @file is open already. */
static void try_path(struct side_file *file, const char *path,
		     const struct journal_build_id *id)
{
	struct journal_build_id found = { 0 };
	struct stat st;

	if (file->elf)
		return;
	file->fd = view_open_found(open(path, O_PATH | O_CLOEXEC), &st);
	file->elf = begin(file->fd);
	if (!file->elf && file->fd >= 0)
		close(file->fd);
	read_build_id(file->elf, &found);
	if (memcmp(&found, id, sizeof(found)) != 0)
		close_side_file(file);
}

/*
 * Looks for the debug file with the build id @id. @link is NULL, or the name that the file @fd
 * gives for the debug file.
 */
static void find_side_file(struct side_file *file,
			   const struct journal_build_id *id, int fd,
			   const char *link)
{
	g_auto(GStrv) roots =
		g_strsplit(getenv("JITPROF_DEBUG_PATH") ?: DEBUG_PATH, ":", 0);
	g_autofree char *self = g_strdup_printf("/proc/self/fd/%d", fd);
	g_autofree char *own = g_file_read_link(self, NULL);
	g_autofree char *dir = g_path_get_dirname(own ?: "/");
	g_autofree char *beside = g_canonicalize_filename(link ?: "", dir);
	g_autofree char *below = g_build_filename(dir, ".debug", link, NULL);
	g_autoptr(GString) hex = g_string_new(NULL);

	if (!id->size)
		return;
	for (u32 i = 0; i < id->size; i++)
		g_string_append_printf(hex, i ? "%02x" : "%02x/", id->id[i]);
	for (char **root = roots; *root; root++) {
		g_autofree char *path = g_strdup_printf("%s/.build-id/%s.debug",
							*root, hex->str);

		try_path(file, path, id);
	}
	try_path(file, beside, id);
	try_path(file, below, id);
}

Elf *binary_with_section(struct binary *binary, const char *section)
{
	struct journal_build_id id = { 0 };
	GElf_Word sum;

	if (elf_section(binary->elf, section))
		return binary->elf;
	if (binary->elf && !binary->sought_debug) {
		read_build_id(binary->elf, &id);
		find_side_file(&binary->debug, &id, binary->fd,
			       dwelf_elf_gnu_debuglink(binary->elf, &sum));
	}
	binary->sought_debug = true;
	return elf_section(binary->debug.elf, section) ? binary->debug.elf :
							 NULL;
}

u64 binary_inflated_size(struct binary *binary)
{
	Elf *elf = binary_with_section(binary, ".debug_info");
	Elf_Scn *section = NULL;
	GElf_Chdr packed;
	u64 size = 0;

	if (!elf || elf == binary->elf || elf_section(elf, ".gnu_debugaltlink"))
		return 0;
	while ((section = elf_nextscn(elf, section))) {
		if (gelf_getchdr(section, &packed))
			size += MIN(packed.ch_size, UINT32_MAX);
	}
	return size;
}

/*
 * libdw reads and inflates every section that it knows, at once. It skips a section that has no
 * contents, so the sections about variables and macros are marked like that in libelf's memory.
 */
static void hide_unused_sections(Elf *elf)
{
	static const char *const unused[] = {
		".debug_loc",	".debug_loclists", ".debug_macinfo",
		".debug_macro", ".debug_pubnames",
	};

	for (size_t i = 0; i < ARRAY_SIZE(unused); i++) {
		Elf_Scn *section = elf_section(elf, unused[i]);
		GElf_Shdr header;

		if (!gelf_getshdr(section, &header))
			continue;
		header.sh_type = SHT_NOBITS;
		gelf_update_shdr(section, &header);
	}
}

static Dwarf *begin_dwarf(Elf *elf)
{
	Elf_Scn *section = elf_section(elf, ".debug_info");
	GElf_Shdr header = { 0 };
	GElf_Chdr packed;

	gelf_getshdr(section, &header);
	if (!elf ||
	    (gelf_getchdr(section, &packed) ? packed.ch_size : header.sh_size) >
		    INFO_MAX)
		return NULL;
	hide_unused_sections(elf);
	return dwarf_begin_elf(elf, DWARF_C_READ, NULL);
}

/* We open the dwz file ourselves, as libdw would open whatever the link names, even a pipe. */
Dwarf *binary_begin_dwarf(struct binary *binary, const char *section)
{
	Elf *elf = binary_with_section(binary, section);
	Dwarf *dwarf = begin_dwarf(elf);
	struct journal_build_id id = { 0 };
	const void *bytes;
	const char *link;
	ssize_t size =
		dwarf ? dwelf_dwarf_gnu_debugaltlink(dwarf, &link, &bytes) : 0;

	if (size <= 0)
		return dwarf;
	id.size = MIN((size_t)size, sizeof(id.id));
	memcpy(id.id, bytes, id.size);
	find_side_file(&binary->shared, &id,
		       elf == binary->elf ? binary->fd : binary->debug.fd,
		       link);
	if (!binary->shared_dwarf &&
	    !elf_section(binary->shared.elf, ".gnu_debugaltlink"))
		binary->shared_dwarf = begin_dwarf(binary->shared.elf);
	if (binary->shared_dwarf)
		dwarf_setalt(dwarf, binary->shared_dwarf);
	else
		g_clear_pointer(&dwarf, dwarf_end);
	return dwarf;
}
