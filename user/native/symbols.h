/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NATIVE_SYMBOLS_H
#define JITPROF_NATIVE_SYMBOLS_H

#include "base/symtab.h"
#include "native/binary.h"

/* Adds a file's functions, by their offsets in it. Sorts @symtab. */
void symbols_add(struct symtab *symtab, struct binary *binary);
/* Returns the address of something that the file exports, or 0. */
u64 symbols_find_export(const struct binary *binary, const char *name);

#endif
