/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_FRAMES_METHODS_H
#define JITPROF_RUNTIME_HOTSPOT_FRAMES_METHODS_H

#include <glib.h>

#include "journal/writer.h"
#include "runtime/hotspot/frames/loader.h"
#include "runtime/hotspot/frames/unloading.h"

/* Names the methods of a JVM's interpreted frames. Each method is written to the journal once. */

struct method {
	/* The synthetic address of the bytecode; 0 until this journal has the method */
	u64 addr;
	u64 bytecode; /* the bytecode's real address in the JVM */
	u64 size;
	u64 entry; /* the interpreter's entry point for the method */

	/* These fields show when another method has replaced this method. */
	char *name;
	u64 pool_cache;
	struct loader loader;
	u64 since; /* the method has been at its address since this time */
	u64 read; /* when the method was last read at its address */
	/* At the time @read, the method was in use, and not just left in freed memory */
	bool was_alive;
};

struct methods {
	struct unloading *unloading;
	struct journal_writer *journal;
	u32 pid;
	u64 time; /* of the sample at hand */
	u64 last_late; /* when a method was last read too late to name a sample; or 0 */
	u64 count;
	GHashTable *by_pointer;
	bool *has_given_up; /* NULL unless this is part of a view; see create_view() in reader.c */
};

void methods_init(struct methods *methods, struct unloading *unloading, u32 pid,
		  struct journal_writer *journal);
void methods_exit(struct methods *methods);
/* For a new journal, which has to be told of each method again. */
void methods_begin_journal(struct methods *methods);
/*
 * Returns NULL unless @pointer is or was a Method's. @pool_cache is from the same frame, or is
 * 0. A method that cannot be shown to be the sample's has the address JOURNAL_BYTECODE_GONE
 * and no bytecode. The result lasts until the next call.
 */
const struct method *methods_at(struct methods *methods, u64 pointer,
				u64 pool_cache);

#endif
