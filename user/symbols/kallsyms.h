/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SYMBOLS_KALLSYMS_H
#define JITPROF_SYMBOLS_KALLSYMS_H

#include <stdatomic.h>

#include "symbols/symtab.h"

/* Reads the kernel's functions from /proc/kallsyms, or from a copy of that file. */

/* Where _text and _etext are, or 0. */
struct kernel_text {
	u64 start;
	u64 end;
};

/* Another thread may set *@give_up. */
struct kernel_text kallsyms_add_symbols(struct symtab *symtab, const char *path,
					const atomic_bool *give_up);
void kallsyms_relocate(struct symtab *symtab, struct kernel_text text,
		       u64 start);
bool kallsyms_are_shown(void);

#endif /* JITPROF_SYMBOLS_KALLSYMS_H */
