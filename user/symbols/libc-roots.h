/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SYMBOLS_LIBC_ROOTS_H
#define JITPROF_SYMBOLS_LIBC_ROOTS_H

#include <sys/stat.h>

#include "symbols/symtab.h"

/* Names the functions of a stripped glibc in which complete stacks end. */

void libc_roots_add_symbols(struct symtab *symtab, const struct stat *file);

#endif /* JITPROF_SYMBOLS_LIBC_ROOTS_H */
