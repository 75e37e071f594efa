/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SYMBOLS_KERNEL_H
#define JITPROF_SYMBOLS_KERNEL_H

#include <glib.h>

#include "journal/writer.h"

/* What tells the running kernel from others, and where its code lies. */

/* Sets the id and its size, which is 0 if it has none. */
void kernel_build_id(struct journal_build_id *ret);
void kernel_write_text(struct journal_writer *journal, const char *module,
		       u64 start, u64 size, u64 time);

struct kernel_module {
	char name[64];
	u64 start;
	u64 size;
	u64 instance; /* differs each time that it is loaded */
};

/* Returns those that are loaded now. The entries have no stray bytes, and can be compared. */
GArray *kernel_list_modules(void);
void kernel_write_modules(struct journal_writer *journal, const GArray *modules,
			  u64 time);

#endif
