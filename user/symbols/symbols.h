/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SYMBOLS_SYMBOLS_H
#define JITPROF_SYMBOLS_SYMBOLS_H

#include "symbols/binary.h"
#include "symbols/symtab.h"

/* Reads the symbols of an ELF file. */

/*
 * Adds a file's functions, by their offsets in it. Sorts @symtab. If @offsets is not NULL, then
 * @symtab may be right only for those offsets, which must be sorted.
 */
void symbols_add(struct symtab *symtab, struct binary *binary,
		 const GArray *offsets);
/* Returns the address of something that the file exports, or 0. */
u64 symbols_find_export(const struct binary *binary, const char *name);

typedef void symbol_fn(void *context, const char *name, const GElf_Sym *sym);
/* Visits the symbols of the file or its debug file. An undefined symbol has the name "". */
void symbols_for_each(struct binary *binary, symbol_fn *visit, void *context);

#endif
