/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SYMBOLS_DWARF_FILE_H
#define JITPROF_SYMBOLS_DWARF_FILE_H

#include <elfutils/libdw.h>

#include "symbols/binary.h"

/* Opens a binary's DWARF with libdw, however it is compressed or shared, and within limits. */
struct dwarf_file {
	Dwarf *dwarf; /* or NULL */
	const char *
		problem; /* why the binary's DWARF is not read, if it has any; or NULL */
	char *dir; /* the directory of the file that has the DWARF */
	char *package; /* the path that a .dwp package for that file would have */

	GPtrArray *
		inflated; /* the contents of the sections that zstd had compressed */
	/* The DWARF that dwz has taken out of several files */
	int shared_fd;
	Elf *shared_elf;
	Dwarf *shared;
};

/*
 * Opens the DWARF of the file that has @section. A binary's DWARF may be opened once. Close the
 * result before the binary.
 */
struct dwarf_file *dwarf_file_open(struct binary *binary, const char *section);
void dwarf_file_close(struct dwarf_file *file);

/*
 * Returns how much memory the compressed sections of the separate debug file take once they are
 * inflated. Returns 0 if there are none, or if the DWARF needs a further file.
 */
u64 dwarf_file_inflated_size(struct binary *binary);

/*
 * Finds the unit that has the functions of @skeleton, a unit that was built with -gsplit-dwarf.
 * Returns false if its .dwo file is missing.
 */
bool dwarf_file_split_unit(const struct dwarf_file *file, Dwarf_Die *skeleton,
			   Dwarf_Die *ret);

#endif
