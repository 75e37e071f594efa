/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_LOADS_BYTECODE_H
#define JITPROF_NAME_LOADS_BYTECODE_H

#include "journal/reader.h"
#include "name/codemap/codemap.h"
#include "protocol/agent-log.h"

/*
 * Adds a JVM's bytecode methods and classes to the code map. They have no machine address, so each
 * gets an address that no process can have, and is then looked up like any other code. See
 * JOURNAL_BYTECODE_BASE.
 */

/* Returns NULL if @method is malformed. @method must outlive the map. */
struct jit_code *bytecode_add_method(struct codemap *map, struct space *space,
				     u64 addr,
				     const struct agent_method *method);
/* Adds an object's class, for use as a leaf frame. @name must outlive the map. */
void bytecode_add_class(struct codemap *map, struct space *space, u64 addr,
			const char *name, bool is_signature);

/* Adds the interpreted methods that unwinding has found. */
void bytecode_add_interpreted(struct codemap *map,
			      const struct journal *journal);

#endif
