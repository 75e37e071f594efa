/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_INPUT_JFR_STACKS_H
#define JITPROF_INPUT_JFR_STACKS_H

/* Turns the stack traces of one chunk of JFR into the profile's stacks. Each is named once. */

#include "format/jfr/read-samples.h"
#include "input/builder.h"

struct jfr_stacks;

struct jfr_stacks *jfr_stacks_create(struct builder *builder,
				     enum jfr_writer writer);
void jfr_stacks_destroy(struct jfr_stacks *stacks);

/* @leaf is a frame for a state or a class, to go inside the trace's frames; or NULL. */
const struct stack *jfr_stacks_get(struct jfr_stacks *stacks,
				   struct jfr_value trace,
				   const struct frame *leaf);
/* Returns the leaf frame for @class, or NULL if the class is missing. */
const struct frame *jfr_stacks_class(struct jfr_stacks *stacks,
				     struct jfr_value class);
/* Whether a thread that is parked with @stack waits for a lock. The leaf is the blocker's class. */
bool jfr_stacks_waits_for_lock(struct jfr_stacks *stacks,
			       const struct stack *stack);

#endif
