/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SYMBOLS_SYMTAB_H
#define JITPROF_SYMBOLS_SYMTAB_H

#include <glib.h>

#include "base/types.h"

/* A sorted table of functions: one file's by file offset, or the kernel's by address. */

#define PLT_SUFFIX "@plt"

struct symbol {
	u64 start;
	u64 size;
	const char *name;
	u8 rank; /* of several names for one address, the highest rank wins */
	bool is_written; /* the symbol is in the journal */
};

struct symtab {
	GArray *symbols;
	GStringChunk *names;
};

struct symtab *symtab_create(void);
void symtab_destroy(struct symtab *symtab);

void symtab_add(struct symtab *symtab, u64 start, u64 size, const char *name,
		u8 rank);
void symtab_sort(struct symtab *symtab);
struct symbol *symtab_find(const struct symtab *symtab, u64 addr);
void symtab_forget_written(struct symtab *symtab);

#endif /* JITPROF_SYMBOLS_SYMTAB_H */
