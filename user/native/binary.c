// SPDX-License-Identifier: GPL-2.0-only

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "native/binary.h"
#include "source/view.h"

#define DEBUG_PATH "/usr/lib/debug"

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

void binary_close(struct binary *binary)
{
	if (binary->debug) {
		elf_end(binary->debug);
		close(binary->debug_fd);
	}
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

/* Takes over @path. */
static void try_debug_file(struct binary *binary, char *path,
			   const struct journal_build_id *id)
{
	struct journal_build_id its = { 0 };
	struct stat st;
	int fd = binary->debug ?
			 -1 :
			 view_open_found(open(path, O_PATH | O_CLOEXEC), &st);

	g_free(path);
	if (fd < 0)
		return;
	binary->debug = begin(fd);
	binary->debug_fd = fd;
	read_build_id(binary->debug, &its);
	if (memcmp(&its, id, sizeof(its)) != 0) {
		g_clear_pointer(&binary->debug, elf_end);
		close(fd);
	}
}

static void seek_debug_file(struct binary *binary)
{
	g_auto(GStrv) places =
		g_strsplit(getenv("JITPROF_DEBUG_PATH") ?: DEBUG_PATH, ":", 0);
	g_autofree char *self = g_strdup_printf("/proc/self/fd/%d", binary->fd);
	g_autofree char *path = g_file_read_link(self, NULL);
	g_autofree char *dir = g_path_get_dirname(path ?: "/");
	g_autoptr(GString) hex = g_string_new(NULL);
	struct journal_build_id id = { 0 };
	const char *link;
	GElf_Word sum;

	read_build_id(binary->elf, &id);
	if (!id.size)
		return;
	for (u32 i = 0; i < id.size; i++)
		g_string_append_printf(hex, i ? "%02x" : "%02x/", id.id[i]);
	for (char **place = places; *place; place++)
		try_debug_file(binary,
			       g_strdup_printf("%s/.build-id/%s.debug", *place,
					       hex->str),
			       &id);

	link = dwelf_elf_gnu_debuglink(binary->elf, &sum);
	if (link) {
		try_debug_file(binary, g_build_filename(dir, link, NULL), &id);
		try_debug_file(binary,
			       g_build_filename(dir, ".debug", link, NULL),
			       &id);
	}
}

Elf *binary_with_section(struct binary *binary, const char *section)
{
	if (elf_section(binary->elf, section))
		return binary->elf;
	if (!binary->sought_debug)
		seek_debug_file(binary);
	binary->sought_debug = true;
	return elf_section(binary->debug, section) ? binary->debug : NULL;
}
