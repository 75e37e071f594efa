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

/* Whether the frame at @index is glue, or an entry that only calls its own function's body. */
static bool is_hidden(const struct frame *const *frames, u32 index)
{
	const struct frame *frame = frames[index];
	const struct frame *callee = index ? frames[index - 1] : NULL;

	return frame->function->role == ROLE_GLUE ||
	       (callee && callee->stage > frame->stage &&
		callee->function == frame->function);
}

/* Works inwards from the outermost frame of a guest language, and closes the gaps that hidden frames leave. */
void glue_hide(struct profile *profile, struct stack *stack)
{
	const struct frame **frames = stack->frames, *hidden = NULL;
	u32 from = stack->depth, to;

	if (!profile->has_guest_language)
		return;
	while (from && frames[from - 1]->function->role != ROLE_GUEST)
		from--;
	for (to = from; from--;) {
		if (!is_hidden(frames, from)) {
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
