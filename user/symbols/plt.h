/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SYMBOLS_PLT_H
#define JITPROF_SYMBOLS_PLT_H

#include <libelf.h>

#include "symbols/symtab.h"

/*
 * Adds symbols for the PLT stubs through which code calls other libraries. ELF files have no
 * symbols for the stubs.
 */

void plt_add_symbols(struct symtab *symtab, Elf *elf);

#endif
