/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_FRAMES_DESCRIPTION_H
#define JITPROF_RUNTIME_HOTSPOT_FRAMES_DESCRIPTION_H

#include "journal/writer.h"
#include "runtime/hotspot/vm/tables.h"

/* Reads the name, the source file and the line table of a Method from a running JVM. */

#define DESCRIPTION_HEADER_MAX 128

/* The current contents of a Method. */
struct description {
	/* The address of the ConstMethod, which the bytecode and then the lines follow */
	u64 addr;
	u8 copy[DESCRIPTION_HEADER_MAX];
	size_t size;

	char *name; /* as the agent spells it */
	u64 class;
	u64 entry; /* the interpreter's entry point */
	/* The constant pool's cache, to which the method's frames point too */
	u64 pool_cache;
	u64 bytecode;
	u64 bytecode_size;
};

/* Returns false unless @pointer is a Method's. Otherwise the caller frees the name. */
bool description_read(const struct hotspot *vm, u64 pointer,
		      struct description *ret);
/* Returns an array of struct agent_line, in the JVM's order. */
GArray *description_lines(const struct hotspot *vm,
			  const struct description *method);
/* Returns the name of the source file, or "", to be freed with g_free(). */
char *description_file(const struct hotspot *vm,
		       const struct description *method);
/* Journals the method with its file and lines, in a record that begins as @head does. */
void description_write(const struct hotspot *vm,
		       const struct description *method,
		       const struct journal_method *head,
		       struct journal_writer *journal);

#endif
