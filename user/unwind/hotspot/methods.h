/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_UNWIND_HOTSPOT_METHODS_H
#define JITPROF_UNWIND_HOTSPOT_METHODS_H

#include <glib.h>

#include "hotspot/tables.h"
#include "journal/writer.h"

/* The methods that a JVM has been found interpreting. Each is journalled once. */

struct method {
	u64 addr; /* that stands for its bytecode */
	u64 bytecode; /* where that is in the JVM */
	u64 size;
	/* To tell when another has taken its place */
	u64 fingerprint;
	u64 checked;
};

struct methods {
	const struct hotspot *vm;
	struct journal_writer *journal;
	u32 pid;
	u64 time; /* of the sample at hand */
	u64 count;
	GHashTable *by_pointer;
};

void methods_init(struct methods *methods, const struct hotspot *vm, u32 pid,
		  struct journal_writer *journal);
void methods_exit(struct methods *methods);

/* Returns NULL unless @pointer is a Method's. It lasts until the next call. */
const struct method *methods_at(struct methods *methods, u64 pointer);

#endif
