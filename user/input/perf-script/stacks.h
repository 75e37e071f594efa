/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_INPUT_PERF_SCRIPT_STACKS_H
#define JITPROF_INPUT_PERF_SCRIPT_STACKS_H

/* Names the frames that 'perf script' has printed, as they would be named in a perf.data. */

#include "input/builder.h"
#include "input/perf-script/line.h"

/* A frame, with what -F +srcline has added to it. */
struct script_place {
	struct script_frame frame;
	struct cursor source;
	u32 line; /* or 0 */
};

struct script_stacks {
	struct builder *builder;
	GArray *places; /* of struct script_place, innermost first */
	GHashTable *frames; /* by a text that has all that decides a frame */
	GString *key;
};

void script_stacks_init(struct script_stacks *stacks, struct builder *builder);
void script_stacks_exit(struct script_stacks *stacks);
/* Returns the stack of @stacks->places, and empties that array. */
const struct stack *script_stacks_take(struct script_stacks *stacks);

#endif
