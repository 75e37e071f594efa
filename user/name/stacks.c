// SPDX-License-Identifier: GPL-2.0-only
/*
 * Names a sample's frames, and judges whether they are all there.
 *
 * A frame-pointer walk cannot tell by itself: code without frame pointers
 * leaves anything in that register, zero included. So a stack is whole only if
 * it reaches a function in which threads begin, and it ends before the first
 * return address that is not in executable memory. Frames from a copy of the
 * stack have been checked already.
 */

#include "name/stacks.h"
#include "journal/record.h"

/* Far beyond what compilers do. */
#define INLINED_MAX 256

static void push(struct stack *stack, struct named named,
		 struct quality *quality)
{
	if (named.flaw) {
		tally_add(&quality->unnamed, named.flaw,
			  named.frame->function->module);
		quality->unnamed_leaves += !stack->depth;
	}
	quality->frames++;
	stack->frames[stack->depth++] = named.frame;
	for (u32 i = 0; named.caller && i < INLINED_MAX &&
			stack->depth < STACK_DEPTH_MAX / 2;
	     i++) {
		stack->frames[stack->depth++] = named.caller->frame;
		named.caller = named.caller->caller;
	}
}

static bool is_main(const struct frame *frame)
{
	return frame->type == FRAME_NATIVE &&
	       !strcmp(frame->function->name, "main");
}

/* Returns whether the user's frames reach their root. *@count gets how many are used. */
static bool push_user(struct stack *stack, struct namer *namer,
		      struct space *space,
		      const struct jitprof_sample_record *sample,
		      struct quality *quality, u32 *count)
{
	bool is_unwound = sample->flags & JOURNAL_SAMPLE_UNWOUND;
	bool rooted = false, listed = false, contested = false;
	bool unannounced = false;

	for (u32 i = 0; i < sample->nr_user; i++) {
		struct named named =
			namer_name(namer, space,
				   sample_frame_addr(sample,
						     sample->nr_kernel + i),
				   sample->record.time);

		if (i && !is_unwound &&
		    (named.flaw == FLAW_NO_MAPPING ||
		     (rooted && !named.is_root)))
			break;
		push(stack, named, quality);
		++*count;
		rooted = named.is_root;
		listed |= named.is_listed;
		contested |= named.is_contested;
		unannounced |= named.flaw == FLAW_UNANNOUNCED_CODE;
	}
	quality->listed_samples += listed;
	quality->contested_samples += contested;
	quality->unannounced_samples += unannounced;
	return sample->flags & JOURNAL_SAMPLE_WHOLE || rooted ||
	       is_main(stack->frames[stack->depth - 1]);
}

static enum flaw why_cut(u32 flags, bool is_full)
{
	if (!(flags & JOURNAL_SAMPLE_UNWOUND))
		return is_full || flags & JITPROF_SAMPLE_TRUNCATED ?
			       FLAW_TOO_DEEP :
			       FLAW_NO_FRAME_POINTER;
	if (flags & JITPROF_SAMPLE_TRUNCATED)
		return FLAW_TOO_DEEP_TO_UNWIND;
	if (flags & JOURNAL_SAMPLE_PARKED)
		return FLAW_VIRTUAL_THREAD;
	if (flags & JOURNAL_SAMPLE_TOO_LATE)
		return FLAW_JVM_ENDED;
	return flags & JOURNAL_SAMPLE_RAN_OUT ? FLAW_COPY_ENDED :
						FLAW_NO_UNWIND_DATA;
}

/* Returns how many of the sample's addresses it has used. */
u32 stack_name(struct stack *stack, struct namer *namer, struct space *space,
	       const struct jitprof_sample_record *sample, u32 max_frames,
	       struct quality *quality)
{
	u64 time = sample->record.time;
	bool whole = sample->nr_kernel < max_frames;
	u32 count = sample->nr_kernel;
	enum flaw flaw;

	stack->depth = 0;
	for (u32 i = 0; i < sample->nr_kernel; i++)
		push(stack,
		     namer_name(namer, NULL, sample_frame_addr(sample, i),
				time),
		     quality);

	if (sample->nr_user) {
		whole = push_user(stack, namer, space, sample, quality, &count);
	} else if (!stack->depth) {
		push(stack, namer_name(namer, space, 0, time), quality);
		whole = false;
	}

	stack->cut = !whole;
	flaw = why_cut(sample->flags, count >= max_frames);
	if (stack->cut)
		tally_add(&quality->cut, flaw,
			  flaw == FLAW_NO_FRAME_POINTER ||
					  flaw == FLAW_NO_UNWIND_DATA ?
				  stack->frames[stack->depth - 1]
					  ->function->module :
				  NULL);
	return count;
}
