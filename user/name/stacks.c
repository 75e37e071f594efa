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
#include "common/clock.h"
#include "journal/record.h"
#include "name/link.h"

/* Far beyond what compilers do. */
#define INLINED_MAX 256

static const struct named *name(struct stack_naming *naming,
				struct space *space, u64 addr, u64 time)
{
	const struct named *named =
		namer_name(naming->namer, space, addr, time);

	naming->until = MIN(naming->until, named->valid.until);
	return named;
}

static inline void push(struct stack_naming *naming, const struct named *named)
{
	const struct inlined *caller = named->caller;
	struct quality *quality = naming->quality;
	struct stack *stack = naming->stack;

	if (named->flaw) {
		tally_add(&quality->unnamed, named->flaw,
			  named->frame->function->module, naming->count);
		quality->unnamed_leaves += stack->depth ? 0 : naming->count;
	}
	quality->frames += naming->count;
	stack->frames[stack->depth++] = named->frame;
	for (u32 i = 0;
	     caller && i < INLINED_MAX && stack->depth < STACK_DEPTH_MAX / 2;
	     i++) {
		stack->frames[stack->depth++] = caller->frame;
		caller = caller->caller;
	}
}

static bool is_main(const struct frame *frame)
{
	return frame->type == FRAME_NATIVE &&
	       !strcmp(frame->function->name, "main");
}

static bool is_stale_link(const struct stack_naming *naming,
			  const struct jitprof_sample_record *sample, u32 i)
{
	return link_is_at(sample, i) &&
	       !link_is_caller(naming->namer, naming->space, sample, i);
}

/* Returns whether the user's frames reach their root. */
static bool push_user(struct stack_naming *naming,
		      const struct jitprof_sample_record *sample)
{
	const struct stack *stack = naming->stack;
	struct quality *quality = naming->quality;
	bool is_unwound = sample->flags & JOURNAL_SAMPLE_UNWOUND;
	bool rooted = false, listed = false, contested = false;
	bool unannounced = false;

	for (u32 i = 0; i < sample->nr_user; i++) {
		u32 at = sample->nr_kernel + i;
		bool is_stale = is_stale_link(naming, sample, at);
		/* A stale link is named too, as its name says for how long it stays so. */
		const struct named *named = name(naming, naming->space,
						 sample_frame_addr(sample, at),
						 sample->record.time);

		naming->addresses += is_stale;
		if (is_stale)
			continue;
		if (i && !is_unwound &&
		    (named->flaw == FLAW_NO_MAPPING ||
		     (rooted && !named->is_root)))
			break;
		push(naming, named);
		naming->addresses++;
		rooted = named->is_root;
		listed |= named->is_listed;
		contested |= named->is_contested;
		unannounced |= named->flaw == FLAW_UNANNOUNCED_CODE;
	}
	quality->listed_samples += listed * naming->count;
	quality->contested_samples += contested * naming->count;
	quality->unannounced_samples += unannounced * naming->count;
	return sample->flags & JOURNAL_SAMPLE_WHOLE || rooted ||
	       is_main(stack->frames[stack->depth - 1]);
}

static enum flaw why_cut(const struct stack_naming *naming, u32 flags)
{
	bool is_full = naming->addresses >= naming->max_frames;

	if (!naming->addresses)
		return FLAW_NO_STACK;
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

void stack_name(struct stack_naming *naming,
		const struct jitprof_sample_record *sample)
{
	bool whole = sample->nr_kernel < naming->max_frames;
	struct stack *stack = naming->stack;
	u64 time = sample->record.time;
	enum flaw flaw;

	stack->depth = 0;
	naming->addresses = sample->nr_kernel;
	naming->until = TIME_NEVER;
	for (u32 i = sample->nr_kernel; i < sample->nr_kernel + sample->nr_user;
	     i++)
		namer_expect(naming->namer, naming->space,
			     sample_frame_addr(sample, i));
	for (u32 i = 0; i < sample->nr_kernel; i++) {
		if (!is_stale_link(naming, sample, i))
			push(naming, name(naming, NULL,
					  sample_frame_addr(sample, i), time));
	}

	if (sample->nr_user) {
		whole = push_user(naming, sample);
	} else if (!stack->depth) {
		struct named nowhere = *name(naming, naming->space, 0, time);

		nowhere.flaw = FLAW_NO_STACK;
		push(naming, &nowhere);
		whole = false;
	}

	stack->cut = !whole;
	flaw = why_cut(naming, sample->flags);
	if (stack->cut)
		tally_add(&naming->quality->cut, flaw,
			  flaw == FLAW_NO_FRAME_POINTER ||
					  flaw == FLAW_NO_UNWIND_DATA ?
				  stack->frames[stack->depth - 1]
					  ->function->module :
				  NULL,
			  naming->count);
}
