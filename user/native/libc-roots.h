/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NATIVE_LIBC_ROOTS_H
#define JITPROF_NATIVE_LIBC_ROOTS_H

#include <sys/stat.h>

#include "base/symtab.h"

void libc_roots_add_symbols(struct symtab *symtab, const struct stat *file);

#endif /* JITPROF_NATIVE_LIBC_ROOTS_H */
