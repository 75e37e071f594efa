/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SYMBOLS_PLT_H
#define JITPROF_SYMBOLS_PLT_H

#include <libelf.h>

#include "symbols/symtab.h"

void plt_add_symbols(struct symtab *symtab, Elf *elf);

#endif
