/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SYMBOLS_BINARY_H
#define JITPROF_SYMBOLS_BINARY_H

#include <elfutils/libdw.h>
#include <gelf.h>
#include <glib.h>

#include "journal/format.h"

/*
 * Opens an ELF file with code in it, and finds the separate files that hold its debug
 * information.
 */

/*
 * The loader's entry point has neither a size nor unwind data. Its calls lie within this many
 * bytes.
 */
#define BINARY_ENTRY_SIZE 80

/* A file of debug information that was opened for a binary, and is closed with the binary. */
struct side_file {
	int fd;
	Elf *elf; /* or NULL */
};

/*
 * The file is read and not mapped, so that a truncated file cannot raise SIGBUS. If the file is
 * not ELF, all lookups find nothing.
 */
struct binary {
	int fd;
	Elf *elf; /* or NULL, which libelf's functions accept */
	GArray *segments; /* the executable segments */
	bool sought_debug;
	struct side_file debug;
	/* The DWARF that dwz has taken out of several files */
	struct side_file shared;
	Dwarf *shared_dwarf;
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

Elf_Scn *elf_section(Elf *elf, const char *name);
/*
 * Reads one string of a section of @elf, which is the file itself or its debug file. elf_strptr()
 * would read the whole section. Returns NULL if that fails. Free the string with g_free().
 */
char *binary_read_string(const struct binary *binary, Elf *elf, size_t section,
			 u64 offset);
/* Returns the file itself or its separate debug file, if one of them has @section. */
Elf *binary_with_section(struct binary *binary, const char *section);

/*
 * Returns the DWARF of the file that has @section, or NULL. Call dwarf_end() before
 * binary_close().
 */
Dwarf *binary_begin_dwarf(struct binary *binary, const char *section);
/*
 * Returns how much memory the compressed sections of the separate debug file take once they are
 * inflated. Returns 0 if there are none, or if the DWARF needs a further file.
 */
u64 binary_inflated_size(struct binary *binary);

/* Sets the build id and its size, which is 0 if the file has no build id. */
void elf_build_id(int fd, struct journal_build_id *ret);

#endif
