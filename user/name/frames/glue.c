// SPDX-License-Identifier: GPL-2.0-only

#include "name/frames/glue.h"

/* A frame that was inlined into a hidden frame takes over the hidden frame's type. */
static const struct frame *with_hidden_type(struct profile *profile,
					    const struct frame *frame,
					    const struct frame *hidden)
{
	struct frame key = *frame;

	if (!hidden || frame->type != FRAME_INLINED)
		return frame;
	key.type = hidden->type;
	return profile_frame(profile, key);
}

/* Works inwards from the outermost Ruby frame, and closes the gaps that hidden frames leave. */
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
				with_hidden_type(profile, frames[from], hidden);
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
