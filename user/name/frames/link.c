// SPDX-License-Identifier: GPL-2.0-only

#include "name/frames/link.h"

#define INSTRUCTION_SIZE 4

static const struct function *function_of(const struct named *named)
{
	const struct frame *frame = named->frame;

	for (const struct inlined *up = named->caller; up; up = up->caller)
		frame = up->frame;
	return frame->function;
}

static bool share_function(const struct named *a, const struct named *b)
{
	return a->span == b->span &&
	       (a->is_code ||
		!strcmp(function_of(a)->name, function_of(b)->name));
}

bool link_is_caller(struct namer *namer, struct space *space,
		    const struct jitprof_sample_record *sample, u32 i)
{
	bool in_kernel = i < sample->nr_kernel;
	u32 end = sample->nr_kernel + (in_kernel ? 0 : sample->nr_user);
	u64 link = sample->ips[i], time = sample->record.time;
	struct named callee, caller;

	if (link % INSTRUCTION_SIZE ||
	    (i + 1 < end && sample->ips[i + 1] == link))
		return false;
	space = in_kernel ? NULL : space;
	callee = *namer_name(namer, space, sample->ips[i - 1], time);
	caller = *namer_name(namer, space, link - 1, time);

	switch (caller.flaw) {
	case FLAW_NONE:
		return !share_function(&caller, &callee);
	case FLAW_UNANNOUNCED_CODE:
		return callee.span;
	case FLAW_NO_SYMBOL:
		/* Where no function's bounds are known, each byte has a name of its own. */
		return !share_function(&caller, &callee) &&
		       share_function(&caller,
				      namer_name(namer, space, link - 2, time));
	default:
		return false;
	}
}
