// SPDX-License-Identifier: GPL-2.0-only

#include <elfutils/libdwelf.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "symbols/binary.h"
#include "symbols/debug-files.h"

void binary_open(struct binary *binary, int fd)
{
	GElf_Phdr segment;

	*binary = (struct binary){ fd, elf_open(fd),
				   g_array_new(FALSE, FALSE, sizeof(segment)),
				   .debug_fd = -1 };
	for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++) {
		if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
			g_array_append_val(binary->segments, segment);
	}
}

void binary_close(struct binary *binary)
{
	elf_end(binary->debug);
	if (binary->debug_fd >= 0)
		close(binary->debug_fd);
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

u64 binary_locate(const struct binary *binary, u64 address, u64 *offset)
{
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++) {
		u64 into = address - segment.p_vaddr;

		if (segment.p_type == PT_LOAD && into < segment.p_filesz) {
			*offset = segment.p_offset + into;
			return segment.p_filesz - into;
		}
	}
	return 0;
}

bool binary_read(const struct binary *binary, u64 address, void *ret,
		 size_t size)
{
	u64 offset = 0;

	return binary_locate(binary, address, &offset) >= size &&
	       pread(binary->fd, ret, size, (off_t)offset) == (ssize_t)size;
}

/* musl's entry point begins with "xor rbp, rbp; mov rdi, rsp", and a dynamic program has only that much of it. */
bool binary_has_musl(const struct binary *binary)
{
	static const u8 entry[] = { 0x48, 0x31, 0xed, 0x48, 0x89, 0xe7 };
	u8 found[sizeof(entry)];
	GElf_Phdr segment;
	GElf_Ehdr header;

	for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++) {
		if (segment.p_type == PT_INTERP)
			return false;
	}
	return gelf_getehdr(binary->elf, &header) &&
	       header.e_machine == EM_X86_64 &&
	       binary_read(binary, header.e_entry, found, sizeof(found)) &&
	       !memcmp(found, entry, sizeof(entry));
}

bool binary_lacks_sections(const struct binary *binary)
{
	size_t count;

	return !elf_getshdrnum(binary->elf, &count) && !count;
}

static int descriptor_of(const struct binary *binary, Elf *elf)
{
	return elf == binary->elf ? binary->fd : binary->debug_fd;
}

char *binary_read_string(const struct binary *binary, Elf *elf, size_t section,
			 u64 offset)
{
	int fd = descriptor_of(binary, elf);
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

char *binary_path_of(const struct binary *binary, Elf *elf)
{
	g_autofree char *link =
		g_strdup_printf("/proc/self/fd/%d", descriptor_of(binary, elf));

	return g_file_read_link(link, NULL) ?: g_strdup("/");
}

static void seek_debug_file(struct binary *binary)
{
	g_autofree char *path = binary_path_of(binary, binary->elf);
	struct wanted_file wanted = { .path = path };

	wanted.link = dwelf_elf_gnu_debuglink(binary->elf, &wanted.checksum);
	elf_read_build_id(binary->elf, &wanted.id);
	binary->debug_fd = debug_files_find(&wanted);
	binary->debug = elf_open(binary->debug_fd);
}

Elf *binary_with_section(struct binary *binary, const char *section)
{
	if (elf_debug_section(binary->elf, section))
		return binary->elf;
	if (binary->elf && !binary->sought_debug)
		seek_debug_file(binary);
	binary->sought_debug = true;
	return elf_debug_section(binary->debug, section) ? binary->debug : NULL;
}
