/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SYMBOLS_BINARY_H
#define JITPROF_SYMBOLS_BINARY_H

#include <elfutils/libdw.h>
#include <gelf.h>
#include <glib.h>

#include "journal/format.h"

/* The loader's entry point has neither a size nor unwind data. Its calls lie within this. */
#define BINARY_ENTRY_SIZE 80

/* One that we have opened for another, and must close. */
struct side_file {
	int fd;
	Elf *elf; /* or NULL */
};

/*
 * An ELF file with code in it. It is read and not mapped, so that one which is cut short
 * cannot raise SIGBUS. Of any other file, nothing is found.
 */
struct binary {
	int fd;
	Elf *elf; /* or NULL, which libelf's functions take */
	GArray *segments; /* those of code */
	bool sought_debug;
	struct side_file debug;
	struct side_file
		shared; /* the DWARF that dwz has taken out of several files */
	Dwarf *shared_dwarf;
};

/* @fd stays the caller's. */
void binary_open(struct binary *binary, int fd);
void binary_close(struct binary *binary);
/* Returns a descriptor of a copy, or -1. All processes of our word size have this one. */
int binary_copy_vdso(void);

/* Between an offset in the file and its address in symbols and DWARF; 0 if no code is there. */
u64 binary_address(const struct binary *binary, u64 offset);
u64 binary_offset(const struct binary *binary, u64 address);

Elf_Scn *elf_section(Elf *elf, const char *name);
/* Returns the file itself or its separate debug file, if one of them has @section. */
Elf *binary_with_section(struct binary *binary, const char *section);

/* The DWARF of whichever of those has @section, or NULL. End it before the binary. */
Dwarf *binary_begin_dwarf(struct binary *binary, const char *section);

/* Sets the id and its size, which is 0 if it has none. */
void elf_build_id(int fd, struct journal_build_id *ret);

#endif
