/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_ELF_H
#define JITPROF_CAPTURE_ELF_H

#include "base/symtab.h"
#include "journal/format.h"

/* These add functions by their offset in the file. They fail quietly. */
void elf_add_file_symbols(struct symtab *symtab, int fd);
void elf_add_vdso_symbols(struct symtab *symtab);

/* Sets the id and its size, which is 0 if it has none. */
void elf_build_id(int fd, struct journal_build_id *ret);

#endif /* JITPROF_CAPTURE_ELF_H */
