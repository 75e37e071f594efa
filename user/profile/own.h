/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PROFILE_OWN_H
#define JITPROF_PROFILE_OWN_H

#include "profile/profile.h"

/*
 * Folds a trace into the program's own frames, as --own does. Naming has worked out which layers
 * are the program's in each trace; see name/places.h. The folded stack is, from the root on:
 *
 *  - the mark of a cut stack, if the stack has it;
 *  - the frames that own_keeps() accepts, apart from a leaf of type FRAME_STATE;
 *  - one frame for own_stand_in(), if that is not NULL;
 *  - that leaf, if the stack has it.
 *
 * An unnamed frame stays, since its time would otherwise be blamed on its caller.
 */

static inline bool own_keeps(const struct trace *trace,
			     const struct frame *frame)
{
	return frame->function->layer == LAYER_NONE ||
	       frame->function->layer >= trace->own.layer;
}

/* Returns a name such as "[compiler]" for a trace without any of the program's frames, or NULL. */
static inline const char *own_stand_in(const struct trace *trace)
{
	return trace->own.stand_in;
}

/*
 * Returns the leaf of @trace if that is a state or a class that has a place, and otherwise NULL.
 * The place is own_stand_in() or, without one, the frame at the index trace->own.place.
 */
static inline const struct frame *own_placed_state(const struct trace *trace)
{
	const struct frame *leaf = trace->stack->frames[0];

	return leaf->type == FRAME_STATE && trace->own.layer != LAYER_NONE ?
		       leaf :
		       NULL;
}

#endif
