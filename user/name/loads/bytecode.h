/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_LOADS_BYTECODE_H
#define JITPROF_NAME_LOADS_BYTECODE_H

#include "journal/reader.h"
#include "name/codemap/codemap.h"
#include "protocol/agent-log.h"

/*
 * Frames that have no machine address get one that no process can have, and so go
 * through the map like any other. See JOURNAL_BYTECODE_BASE.
 */

/* Returns NULL if @method is malformed. It must outlive the map. */
struct jit_code *bytecode_add_method(struct codemap *map, struct space *space,
				     u64 addr,
				     const struct agent_method *method);
/* An object's class, to stand as a leaf. @signature must outlive the map. */
void bytecode_add_class(struct codemap *map, struct space *space, u64 addr,
			const char *signature);

/* The methods that unwinding has found. */
void bytecode_add_interpreted(struct codemap *map,
			      const struct journal *journal);

#endif
