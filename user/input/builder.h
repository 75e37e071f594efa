/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_INPUT_BUILDER_H
#define JITPROF_INPUT_BUILDER_H

/*
 * Builds a profile from a format whose frames have their names already. The builder keeps the
 * limits that such formats share, and notes what the input turns out to lack.
 *
 * Past a limit, a function calls fail() and still returns something usable. From then on
 * builder_add() and builder_finish() return -1, so a reader need check only those two.
 */

#include "input/input.h"
#include "runtime/jit-name.h"

#define BUILDER_DEPTH_MAX 100000
#define BUILDER_EVENTS_MAX 4096
/* Times, and the sums of counts and of weights, stay below this number. */
#define BUILDER_NUMBER_MAX (1ULL << 62)

struct builder {
	struct input *input;
	struct profile *profile;
	u32 naming;
	u32 found; /* the INPUT_* that the input has been seen to have */
	/* Every function of the program would have a frame; see name/places.h. */
	bool has_all_frames;
	const char *cure_for_cuts; /* from a semicolon on, or NULL */
	bool has_failed;

	struct stack *stack; /* the frames that have been pushed */
	u64 frames_left;
	u64 weight;
	GHashTable *events; /* by name */
	GHashTable *threads;
};

void builder_init(struct builder *builder, struct input *input, u32 naming);
/* Hands the profile to the input, or destroys it if @status is not 0. Returns 0 or -1. */
int builder_finish(struct builder *builder, int status);

/* Returns the event called @name. A new event gets the flags and the period of @model. */
struct event *builder_event(struct builder *builder, const char *name,
			    struct event model);
/* Returns the thread with @key's ids and name. A name that is NULL is not known. */
const struct thread *builder_thread(struct builder *builder, struct thread key);

/* Interns @frame with @function. With NAMING_SPLIT_TIERS, the function's name gets the tier. */
const struct frame *builder_frame(struct builder *builder,
				  struct function function, struct frame frame);
/* The same for a function that a runtime has named. @module is for a name that has no file. */
const struct frame *builder_jit_frame(struct builder *builder,
				      struct jit_name name, const char *module,
				      struct frame frame);
/* Returns the leaf frame that stands for @state. */
const struct frame *builder_state_frame(struct builder *builder,
					enum thread_state state);

/* Adds a caller to the stack that is being built. */
void builder_push(struct builder *builder, const struct frame *frame);
/* Returns the stack of the pushed frames, or of one unknown frame, and begins the next stack. */
const struct stack *builder_stack(struct builder *builder, bool cut);

/* Makes the profile last at least from @from to @until, and notes that the input has times. */
void builder_cover(struct builder *builder, u64 from, u64 until);
/* Adds @sample, which needs no trace, to @trace. */
int builder_add(struct builder *builder, struct trace trace,
		struct sample sample);

#endif
