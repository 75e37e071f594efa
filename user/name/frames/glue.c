// SPDX-License-Identifier: GPL-2.0-only

#include "name/frames/glue.h"

/* What was inlined into hidden code stands for that. */
static const struct frame *in_place_of(struct profile *profile,
				       const struct frame *frame,
				       const struct frame *hidden)
{
	struct frame key = *frame;

	if (!hidden || frame->type != FRAME_INLINED)
		return frame;
	key.type = hidden->type;
	return profile_frame(profile, key);
}

/* Goes inwards from the outermost Ruby frame, moving the rest up against it. */
void glue_hide(struct profile *profile, struct stack *stack)
{
	const struct frame **frames = stack->frames, *hidden = NULL;
	u32 from = stack->depth, to;

	if (!profile->has_guest_language)
		return;
	while (from && frames[from - 1]->function->role != ROLE_GUEST)
		from--;
	for (to = from; from--;) {
		if (frames[from]->function->role != ROLE_GLUE) {
			frames[--to] =
				in_place_of(profile, frames[from], hidden);
			hidden = NULL;
		} else if (frames[from]->type != FRAME_INLINED) {
			hidden = frames[from];
		}
	}
	stack->depth -= to;
	if (to)
		memmove(frames, frames + to,
			stack->depth * sizeof(struct frame *));
}
