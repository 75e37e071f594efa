/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_V8_FRAMES_DESCRIPTION_H
#define JITPROF_RUNTIME_V8_FRAMES_DESCRIPTION_H

#include "runtime/v8/frames/tree.h"

/*
 * Reads all that a sighting says about a piece of code: its name in the form that V8 announces, its
 * lines, and the functions that were inlined into it.
 */

struct v8_description {
	/*
	 * Bytecode has no address yet, and has one more byte than the bytecode itself. That byte
	 * stands for a frame whose place is not known.
	 */
	struct code code;
	struct v8_tree tree; /* which @code points into */
	u32 digest; /* of the name, the lines and the tree; never 0 */
	bool lacks_lines; /* V8 may compute them later */
	GBytes *bytes; /* the machine code or the bytecode */
	/* Where optimized code has its exits to the deoptimizer, which have no place in the source */
	u32 exits;
	GArray *calls; /* of struct v8_call, for optimized code; or NULL */
};

/* Returns NULL if any part cannot be read. */
struct v8_description *v8_describe(struct v8_sources sources,
				   const struct v8_code *code,
				   const struct v8_clues *clues);
void v8_description_free(struct v8_description *description);

#endif /* JITPROF_RUNTIME_V8_FRAMES_DESCRIPTION_H */
