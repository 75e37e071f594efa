/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SYMBOLS_ELF_FILE_H
#define JITPROF_SYMBOLS_ELF_FILE_H

#include <gelf.h>
#include <glib.h>

#include "journal/format.h"

/* What any ELF file has, be it a program, a library or a debug file: sections and a build id. */

/*
 * The file is read and not mapped, so that a truncated file cannot raise SIGBUS. Returns NULL if the
 * file cannot be read, which libelf's functions accept.
 */
Elf *elf_open(int fd);

/* Returns NULL for a section without contents too. */
Elf_Scn *elf_section(Elf *elf, const char *name);
/* The same, but also finds .debug_info as .zdebug_info, which is how older tools compress DWARF. */
Elf_Scn *elf_debug_section(Elf *elf, const char *name);

/* These set the id's bytes and its size, which is 0 if the file has no build id. */
void elf_read_build_id(Elf *elf, struct journal_build_id *ret);
void elf_build_id(int fd, struct journal_build_id *ret);

/* False if either id is missing. */
bool build_ids_match(const struct journal_build_id *a,
		     const struct journal_build_id *b);
/* Returns the id in hexadecimal. Free the text with g_free(). */
char *build_id_text(const struct journal_build_id *id);
/* Returns "@root/.build-id/ab/cdef@suffix", for an id that is not missing. Free it with g_free(). */
char *build_id_path(const struct journal_build_id *id, const char *root,
		    const char *suffix);

#endif
