// SPDX-License-Identifier: GPL-2.0-only

#include "cli/unwind-option.h"
#include "base/error.h"
#include "journal/runtime-sample.h"
#include "launch/command.h"

int unwind_option_parse(const char *text, enum unwind_mode *ret)
{
	static const char *const names[] = {
		[UNWIND_AUTO] = "auto", [UNWIND_FP] = "fp", [UNWIND_STACK] = "stack"
	};

	for (*ret = 0; *ret < ARRAY_SIZE(names); ++*ret) {
		if (!strcmp(text, names[*ret]))
			return 0;
	}
	return fail("'%s' is no way to unwind; use auto, fp or stack", text);
}

/*
 * By default stacks are copied, because even a runtime whose own code keeps frame pointers calls
 * libraries that do not. There are two exceptions. Copies of 32-bit stacks cannot be unwound.
 * Events that are sampled at every occurrence come in bursts, whose copies would overflow any ring.
 */
void unwind_option_apply(const struct record_options *options)
{
	bool is_needed =
		options->unwind == UNWIND_AUTO &&
		(counters_have(options->counters, JOURNAL_EVENT_LEAVE) ||
		 options->all || options->cgroup || !options->command ||
		 !command_is_32_bit(options->command[0]));

	for (guint i = 0; i < options->counters->len; i++) {
		struct counter *counter =
			&g_array_index(options->counters, struct counter, i);

		if (sampled_only_by_runtime(counter->kind))
			continue;
		counter->copies_stack =
			options->unwind == UNWIND_STACK ||
			(is_needed && (counter->kind != JOURNAL_EVENT_COUNT ||
				       counter->period > 1));
	}
}
