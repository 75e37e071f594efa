/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_FRAMES_SOURCES_H
#define JITPROF_RUNTIME_HOTSPOT_FRAMES_SOURCES_H

#include <glib.h>

#include "runtime/hotspot/vm/tables.h"

/*
 * A cache of the Java methods that compiled code was made from. The JVM frees a Method only after
 * it has freed all code that was made from the Method, or has cleared that code's pointer to its
 * own Method. So an entry holds for as long as one such piece of code, its witness, is intact.
 */

struct witness {
	u64 blob;
	u64 compile_id;
	u64 method;
};

struct source_method {
	char *name; /* as the agent spells it */
	char *file;
	GArray *lines; /* of struct agent_line, by bytecode index */
	struct witness witness;
};

struct source_methods {
	const struct hotspot *vm;
	GHashTable *by_pointer;
	size_t size; /* of all that has been read since the cache was empty */
	struct witness witness; /* the compiled method at hand */
};

bool witness_is_intact(const struct hotspot *vm, const struct witness *witness);

void source_methods_init(struct source_methods *methods,
			 const struct hotspot *vm);
void source_methods_exit(struct source_methods *methods);
/* Turns to the methods that @witness was made from. Earlier results are no longer valid. */
void source_methods_turn_to(struct source_methods *methods,
			    struct witness witness);
/*
 * Returns NULL unless @pointer is a Method's. The result is right only if the witness is still
 * intact afterwards.
 */
const struct source_method *source_methods_at(struct source_methods *methods,
					      u64 pointer);
/* Returns 0 if the method has no lines. */
u32 source_method_line(const struct source_method *method, u32 bytecode_index);

#endif
