// SPDX-License-Identifier: GPL-2.0-only
/*
 * A frame-pointer walk cannot tell whether it has found all frames, because code without frame
 * pointers may leave any value in that register, including zero. So a stack is whole only if it
 * reaches a function in which threads begin, and it ends before the first return address that is
 * not in executable memory. Frames from a copy of the stack have been checked already.
 */

#include "base/clock.h"
#include "journal/record.h"
#include "name/frames/link.h"
#include "name/frames/stacks.h"
#include "profile/sample.h"

/* Compilers inline far less deeply than this. */
#define INLINED_MAX 256

static const struct named *name(struct stack_naming *naming,
				struct space *space, u64 addr, u64 time)
{
	const struct named *named =
		namer_name(naming->namer, space, addr, time);

	naming->until = MIN(naming->until, named->valid.until);
	return named;
}

static struct cause cause_here(const struct stack_naming *naming,
			       enum flaw flaw, const char *module)
{
	struct cause cause = { flaw, module, .count = naming->count };

	if (flaw == FLAW_UNANNOUNCED_CODE || flaw == FLAW_CONTESTED ||
	    flaw == FLAW_NO_JIT_UNWIND_DATA || flaw == FLAW_NO_SCRIPT) {
		cause.runtime = recognize(naming->space)->runtime;
		cause.announced = recognize(naming->space)->announced;
	}
	/* A library that generates code has announced none, even if the process's runtime has. */
	if ((flaw == FLAW_UNANNOUNCED_CODE ||
	     flaw == FLAW_NO_JIT_UNWIND_DATA) &&
	    recognize(naming->space)->library) {
		cause.runtime = recognize(naming->space)->library;
		cause.announced = ANNOUNCED_NOTHING;
	}
	if (flaw == FLAW_RUNTIME_ENDED || flaw == FLAW_RUNTIME_UNREAD ||
	    flaw == FLAW_HIDDEN_CALLER || flaw == FLAW_APPROXIMATE ||
	    flaw == FLAW_UNCONFIRMED || flaw == FLAW_RUNTIME_LIMIT)
		cause.runtime = recognize(naming->space)->runtime;
	cause.is_32_bit = flaw == FLAW_NO_FRAME_POINTER &&
			  naming->space->is_32_bit;
	return cause;
}

static inline void push(struct stack_naming *naming, const struct named *named)
{
	const struct inlined *caller = named->caller;
	struct quality *quality = naming->quality;
	struct stack *stack = naming->stack;

	if (named->flaw) {
		struct cause cause = cause_here(naming, named->flaw,
						named->frame->function->module);

		cause.leaves = stack->depth ? 0 : naming->count;
		tally_add(&quality->unnamed, cause);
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

/* Returns whether address @i is a link register that holds no caller, and notes that in the results. */
static bool skip_stale_link(struct stack_naming *naming,
			    const struct jitprof_sample_record *sample, u32 i)
{
	if (!link_is_at(sample, i) ||
	    link_is_caller(naming->namer, naming->space, sample, i))
		return false;
	if (i < sample->nr_kernel)
		naming->used.skips_kernel_link = true;
	else
		naming->used.skips_user_link = true;
	return true;
}

/*
 * Returns the image of the process's interpreter if it gives no frames for its script, or else 0.
 */
static u32 silent_interpreter(struct space *space)
{
	const struct recognition *found = recognize(space);

	return found->runtime && found->runtime->advice.interprets &&
			       (found->announced == ANNOUNCED_NOTHING ||
				found->runtime->advice.switch_is_for_jit) ?
		       found->image :
		       JOURNAL_IMAGE_NONE;
}

static bool is_in_file(const struct named *named, u32 image)
{
	return image && named->span && !named->is_code &&
	       ((const struct journal_mmap *)named->span->value)->image ==
		       image;
}

static void tally_if(bool has_flaw, const struct stack_naming *naming,
		     struct tally *tally, enum flaw flaw)
{
	if (has_flaw)
		tally_add(tally, cause_here(naming, flaw, NULL));
}

/* Adds the user-space frames. Returns whether they reach the root of the stack. */
static bool push_user(struct stack_naming *naming,
		      const struct jitprof_sample_record *sample)
{
	const struct stack *stack = naming->stack;
	struct quality *quality = naming->quality;
	bool is_unwound = sample->flags & JOURNAL_SAMPLE_UNWOUND;
	bool rooted = false, listed = false, contested = false;
	bool unannounced = false, early = false, scriptless = false;
	bool is_hidden = false, approximate = false, unconfirmed = false;
	u32 interpreter = silent_interpreter(naming->space);

	for (u32 i = 0; i < sample->nr_user && !naming->ends_unread; i++) {
		u32 at = sample->nr_kernel + i;
		bool is_stale = skip_stale_link(naming, sample, at);
		/* A stale link is named too, because its name limits how long the result holds. */
		const struct named *named = name(naming, naming->space,
						 sample_marked_addr(sample, at),
						 sample->record.time);

		naming->addresses += is_stale;
		if (is_stale)
			continue;
		if (i && !is_unwound &&
		    (named->flaw == FLAW_NO_MAPPING ||
		     (rooted && !named->is_root)))
			break;
		if (is_hidden && named->is_code)
			push(naming, (struct named[]){ namer_name_hidden(
					     naming->namer) });
		else
			push(naming, named);
		is_hidden = !is_unwound && named->hides_caller;
		naming->addresses++;
		rooted = named->is_root;
		naming->ends_in_jit = named->is_code || !named->span;
		naming->ends_unread = is_unwound && named->is_unread;
		listed |= named->is_listed;
		contested |= named->is_contested;
		unconfirmed |= named->is_unconfirmed;
		unannounced |= named->flaw == FLAW_UNANNOUNCED_CODE;
		early |= named->is_early;
		approximate |= named->frame->is_approximate;
		scriptless |= is_in_file(named, interpreter);
	}
	tally_if(contested || unconfirmed, naming, &quality->contested,
		 contested ? FLAW_CONTESTED : FLAW_UNCONFIRMED);
	tally_if(unannounced, naming, &quality->unannounced,
		 FLAW_UNANNOUNCED_CODE);
	tally_if(scriptless, naming, &quality->scriptless, FLAW_NO_SCRIPT);
	tally_if(approximate, naming, &quality->approximate, FLAW_APPROXIMATE);
	quality->early_samples += early * naming->count;
	quality->unwound_samples += is_unwound * naming->count;
	quality->listed_samples += listed * naming->count;
	if (naming->ends_unread)
		return false;
	return sample->flags & JOURNAL_SAMPLE_WHOLE || rooted ||
	       is_main(stack->frames[stack->depth - 1]);
}

/*
 * A walk may not have needed the part of the copy that was given up. If it did, frame pointers may
 * still have led it to a root, but they can skip callers on the way.
 */
static bool is_shortened(u32 flags)
{
	return flags & JOURNAL_SAMPLE_SHORTENED &&
	       !(flags & JOURNAL_SAMPLE_WHOLE);
}

/* Whether another tool's chain has broken off in code that keeps frame pointers only on request. */
static bool may_lack_switch(const struct stack_naming *naming)
{
	const struct runtime *runtime =
		naming->is_imported && naming->ends_in_jit ?
			recognize(naming->space)->runtime :
			NULL;

	return runtime && runtime->advice.frame_pointer_switch;
}

/* Whether the outermost frame is where Go has left a goroutine's stack for the thread's own. */
static bool ends_at_stack_switch(const struct stack *stack)
{
	const char *name = stack->frames[stack->depth - 1]->function->name;

	return g_str_has_prefix(name, "runtime.systemstack") ||
	       g_str_has_prefix(name, "runtime.asmcgocall");
}

static enum flaw why_cut(const struct stack_naming *naming, u32 flags)
{
	bool is_full = naming->addresses >= naming->max_frames;

	if (is_shortened(flags))
		return FLAW_COPY_SHORTENED;
	if (!naming->addresses)
		return FLAW_NO_STACK;
	if (flags & JOURNAL_SAMPLE_USER_LOST)
		return FLAW_USER_LOST;
	if (flags & JOURNAL_SAMPLE_RUNTIME_LIMIT)
		return FLAW_RUNTIME_LIMIT;
	if (flags & JOURNAL_SAMPLE_NO_REGISTER)
		return FLAW_NO_REGISTER;
	if (flags & JOURNAL_SAMPLE_RUNTIME_UNREAD ||
	    (flags & JOURNAL_SAMPLE_UNWOUND &&
	     !(flags & JOURNAL_SAMPLE_RAN_OUT) && may_lack_switch(naming)))
		return FLAW_RUNTIME_UNREAD;
	if (flags & JOURNAL_SAMPLE_CODE_UNREAD || naming->ends_unread)
		return FLAW_CODE_UNREAD;
	if (!(flags & JOURNAL_SAMPLE_UNWOUND) &&
	    (is_full || flags & JITPROF_SAMPLE_TRUNCATED))
		return FLAW_TOO_DEEP;
	if (!(flags & JOURNAL_SAMPLE_UNWOUND))
		return may_lack_switch(naming) ? FLAW_RUNTIME_UNREAD :
						 FLAW_NO_FRAME_POINTER;
	if (flags & JITPROF_SAMPLE_TRUNCATED)
		return FLAW_TOO_DEEP_TO_UNWIND;
	if (naming->stack->cut && ends_at_stack_switch(naming->stack))
		return FLAW_STACK_SWITCH;
	if (flags & JOURNAL_SAMPLE_PARKED)
		return FLAW_VIRTUAL_THREAD;
	if (flags & JOURNAL_SAMPLE_TOO_LATE)
		return FLAW_RUNTIME_ENDED;
	if (flags & JOURNAL_SAMPLE_RAN_OUT)
		return FLAW_COPY_ENDED;
	return naming->ends_in_jit ? FLAW_NO_JIT_UNWIND_DATA :
				     FLAW_NO_UNWIND_DATA;
}

void stack_name(struct stack_naming *naming,
		const struct jitprof_sample_record *sample)
{
	bool whole = sample->nr_kernel < naming->max_frames &&
		     !(sample->flags & JOURNAL_SAMPLE_USER_LOST);
	struct stack *stack = naming->stack;
	u64 time = sample->record.time;
	const char *module = NULL;
	enum flaw flaw;

	stack->depth = 0;
	naming->addresses = sample->nr_kernel;
	naming->used = (struct used_addresses){ 0 };
	naming->until = TIME_NEVER;
	naming->ends_in_jit = false;
	naming->ends_unread = false;

	for (u32 i = 0; i < sample->nr_kernel; i++) {
		if (!skip_stale_link(naming, sample, i))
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

	naming->used.count = MIN(naming->addresses, SAMPLE_ADDRESSES_MAX);
	stack->cut = !whole || is_shortened(sample->flags);
	flaw = why_cut(naming, sample->flags);
	if (flaw == FLAW_COPY_SHORTENED)
		naming->quality->stacks_shortened += naming->count;
	if (flaw == FLAW_NO_FRAME_POINTER || flaw == FLAW_NO_UNWIND_DATA ||
	    flaw == FLAW_NO_JIT_UNWIND_DATA)
		module = stack->frames[stack->depth - 1]->function->module;
	if (stack->cut)
		tally_add(&naming->quality->cut,
			  cause_here(naming, flaw, module));
}
