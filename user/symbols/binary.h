/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SYMBOLS_BINARY_H
#define JITPROF_SYMBOLS_BINARY_H

#include "symbols/elf-file.h"

/* An ELF file with code in it, together with the separate file that holds its debug information. */

/*
 * The loader's entry point has neither a size nor unwind data. Its calls lie within this many
 * bytes.
 */
#define BINARY_ENTRY_SIZE 80

/* If the file is not ELF, all lookups find nothing. */
struct binary {
	int fd;
	Elf *elf; /* or NULL, which libelf's functions accept */
	GArray *segments; /* of GElf_Phdr: the executable ones */
	bool sought_debug;
	int debug_fd;
	Elf *debug; /* or NULL */
};

/* @fd stays the caller's. */
void binary_open(struct binary *binary, int fd);
void binary_close(struct binary *binary);
/*
 * Returns a descriptor of a copy of our vDSO, or -1. All processes of our word size have the
 * same vDSO.
 */
int binary_copy_vdso(void);

/*
 * These convert between a file offset and the address that symbols and DWARF use. They return 0
 * if no code is there.
 */
u64 binary_address(const struct binary *binary, u64 offset);
u64 binary_offset(const struct binary *binary, u64 address);
/*
 * Finds any loaded contents, and not only code. Returns how many bytes the file has from @address
 * to the end of its segment, and sets *@offset.
 */
u64 binary_locate(const struct binary *binary, u64 address, u64 *offset);
bool binary_read(const struct binary *binary, u64 address, void *ret,
		 size_t size);
/* Whether the file is musl for x86-64, or a static program that was linked with it. */
bool binary_has_musl(const struct binary *binary);
/* Whether the file has program headers alone, as a copy from a process's memory does. */
bool binary_lacks_sections(const struct binary *binary);

/*
 * Reads one string of a section of @elf, which is the file itself or its debug file. elf_strptr()
 * would read the whole section. Returns NULL if that fails. Free the string with g_free().
 */
char *binary_read_string(const struct binary *binary, Elf *elf, size_t section,
			 u64 offset);
/* Returns the file itself or its separate debug file, if one of them has @section. */
Elf *binary_with_section(struct binary *binary, const char *section);
/* Returns the path of @elf, which is one of those two. Free it with g_free(). */
char *binary_path_of(const struct binary *binary, Elf *elf);

#endif
