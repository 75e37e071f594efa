// SPDX-License-Identifier: GPL-2.0-only

#include "cli/unwind-option.h"
#include "base/error.h"
#include "launch/preload.h"
#include "launch/runtimes.h"
#include "source/proc.h"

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

static void find_runtime(void *found, struct jitprof_record *record)
{
	const struct runtime *runtime =
		record->type == JOURNAL_MMAP ?
			runtime_of_image(
				((struct journal_mmap *)record)->path) :
			NULL;

	*(bool *)found |= runtime && runtime->has_frame_pointers;
}

static bool target_has_frame_pointers(const struct record_options *options)
{
	bool found = false;

	if (options->all || options->cgroup)
		return false;
	if (options->command)
		return command_is_32_bit(options->command[0]) ||
		       runtime_command_has_frame_pointers(options->command[0]);
	for (guint i = 0; i < options->pids->len; i++) {
		found = false;
		proc_describe(g_array_index(options->pids, pid_t, i), 0,
			      find_runtime, &found);
		if (!found)
			break;
	}
	return found;
}

/*
 * Threads wait in the C library, which has no frame pointers. Events that are sampled at
 * every hit come in bursts that no ring holds with their stacks.
 */
void unwind_option_apply(const struct record_options *options)
{
	bool is_needed =
		options->unwind == UNWIND_AUTO &&
		(counters_have(options->counters, JOURNAL_EVENT_LEAVE) ||
		 !target_has_frame_pointers(options));

	for (guint i = 0; i < options->counters->len; i++) {
		struct counter *counter =
			&g_array_index(options->counters, struct counter, i);

		if (counter->kind == JOURNAL_EVENT_ALLOC ||
		    counter->kind == JOURNAL_EVENT_LOCK)
			continue;
		counter->copies_stack =
			options->unwind == UNWIND_STACK ||
			(is_needed && (counter->kind != JOURNAL_EVENT_COUNT ||
				       counter->period > 1));
	}
}
