/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_ELF_H
#define JITPROF_CAPTURE_ELF_H

#include "base/symtab.h"

/* These add functions by their offset in the file. They fail quietly. */
void elf_add_file_symbols(struct symtab *symtab, int fd);
void elf_add_vdso_symbols(struct symtab *symtab);

#endif /* JITPROF_CAPTURE_ELF_H */
