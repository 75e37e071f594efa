/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_FRAMES_SCOPES_H
#define JITPROF_RUNTIME_HOTSPOT_FRAMES_SCOPES_H

#include <jitprof.h>

#include "runtime/hotspot/frames/blobs.h"
#include "runtime/hotspot/frames/sources.h"

/*
 * Reads which Java methods and lines each stretch of a compiled method belongs to. HotSpot calls a
 * method at one bytecode, with the callers that it is inlined into, a scope.
 */

struct scopes {
	struct jitprof_tree tree; /* points into the arrays below */
	bool is_malformed; /* the method's tables make no sense, so the tree has no frames */
	GArray *functions;
	GArray *frames;
	GArray *ranges;
	GArray *lines; /* of struct jitprof_line: the innermost line of each stretch */
};

/*
 * @blob is a compiled form of the Method at @method. A table that makes no sense gives a tree
 * without frames. Returns false if the method itself cannot be read. The names belong to @methods.
 * Call scopes_free() whatever the result.
 */
bool scopes_read(struct scopes *scopes, struct source_methods *methods,
		 const struct blob *blob, u64 method);
void scopes_free(struct scopes *scopes);

#endif
