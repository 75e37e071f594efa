// SPDX-License-Identifier: GPL-2.0-only

#include "cli/advice.h"

#define INNERMOST "their innermost frames are right"

const char *advise_on_code(const struct quality *quality)
{
	if (quality->code_events_lost)
		return "code events were lost; record to a faster disk, or fewer processes";
	if (quality->unreadable_dumps)
		return "a jitdump has no valid header; see what 'jitprof-read check' says of it";
	if (quality->broken_dumps)
		return "a jitdump is broken or was not flushed; let the runtime exit while recording, or have it write a perf map too, as Node does with --perf-basic-prof";
	return "no runtime announced it; start it under jitprof-read, with no script replacing NODE_OPTIONS or the like, or have it write a jitdump or perf map";
}

/* For the flaws whose advice has nothing to fill in; or NULL. */
static const char *fixed_advice(enum flaw flaw, bool used_module)
{
	switch (flaw) {
	case FLAW_NO_KERNEL_SYMBOL:
		return "mostly in the kernel, which hides its symbols; use sudo, with kernel.kptr_restrict below 2";
	case FLAW_NO_MAPPING:
		return "mostly outside any known mapping, as during exec or after lost process events; record for longer, or fewer processes";
	case FLAW_NO_STACK:
		return "mostly samples without a stack, such as waits that began before the recording; start the program under jitprof-read";
	case FLAW_COPY_ENDED:
		return used_module ?
			       "mostly where the copy of the stack ends; " INNERMOST :
			       "mostly where the copy of the stack ends; perf copies 64 KB at most, and stops at a page that is untouched; use the module";
	case FLAW_VIRTUAL_THREAD:
		return "mostly in virtual threads that have been parked, and have their older frames on the heap; " INNERMOST;
	case FLAW_JVM_ENDED:
		return "mostly in a JVM that had ended when the reader came to them; run it for longer, or leave the reader some CPU time";
	case FLAW_TOO_DEEP_TO_UNWIND:
		return "mostly thousands of frames deep; " INNERMOST;
	default:
		return NULL;
	}
}

char *advise(const struct recording *recording, struct cause cause)
{
	const struct journal_start *start = recording->journal.start;
	bool used_module = start->source == JOURNAL_SOURCE_MODULE;
	const char *place = cause.module && *cause.module ? cause.module :
							    "an unknown place";

	switch (cause.flaw) {
	case FLAW_UNANNOUNCED_CODE:
		return g_strconcat("mostly JIT code: ",
				   advise_on_code(&recording->quality), NULL);
	case FLAW_NO_SYMBOL:
		return g_strdup_printf(
			"mostly in %s, which is stripped or was unreadable; install its debug symbols and record again",
			place);
	case FLAW_NO_FRAME_POINTER:
		return g_strdup_printf(
			"mostly at %s, where the frame pointers end; use --unwind stack, or have that code keep them",
			place);
	case FLAW_NO_UNWIND_DATA:
		if (recording->quality.agents && recording->profile->is_arm64)
			return g_strdup_printf(
				"mostly at %s; on arm64, start a JVM with -XX:+PreserveFramePointer",
				place);
		if (recording->quality.agents && !strcmp(place, "jit"))
			return g_strdup(
				"mostly in the JVM's stubs for exceptions and deoptimization, whose callers cannot be known");
		return g_strdup_printf(
			"mostly at %s, where neither unwind data nor a frame pointer leads on; give that code one of them",
			place);
	case FLAW_TOO_DEEP:
		return g_strdup_printf(
			"mostly deeper than %u frames; %s", start->max_frames,
			used_module ?
				INNERMOST :
				"raise kernel.perf_event_max_stack, or use the module");
	default:
		return g_strdup(fixed_advice(cause.flaw, used_module));
	}
}
