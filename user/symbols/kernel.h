/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SYMBOLS_KERNEL_H
#define JITPROF_SYMBOLS_KERNEL_H

#include <glib.h>

#include "journal/writer.h"

/* Reads the running kernel's build id and modules, and writes their addresses to the journal. */

/* Sets the build id and its size, which is 0 if the kernel has no build id. */
void kernel_build_id(struct journal_build_id *ret);
void kernel_write_text(struct journal_writer *journal, const char *module,
		       u64 start, u64 size, u64 time);

struct kernel_module {
	char name[64];
	u64 start;
	u64 size;
	u64 instance; /* differs each time that the module is loaded */
};

/*
 * Returns the modules that are loaded now. Unused bytes are zero, so entries can be compared
 * bytewise.
 */
GArray *kernel_list_modules(void);
void kernel_write_modules(struct journal_writer *journal, const GArray *modules,
			  u64 time);

#endif
