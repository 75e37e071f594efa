// SPDX-License-Identifier: GPL-2.0-only
/*
 * In each piece of advice, a cure follows a semicolon. The cure must be one that the user has not
 * tried already, and a test in selftests/e2e/test_advice*.py must apply it and see the flaw
 * disappear.
 */

#include "base/text.h"
#include "cli/advice.h"
#include "runtime/switch-on.h"

/* Below this period, perf copies less of a stack; see stack_size_of() in source/perf/rings.c. */
#define FULL_COPY_PERIOD 250000

#define INNERMOST "their innermost frames are right"

static bool has_flag(const struct recording *recording, u32 flags)
{
	return recording->journal.start->flags & flags;
}

static const char *advise_on_agent(const struct recording *recording)
{
	if (has_flag(recording, JOURNAL_START_IMPORTED))
		return "record it with jitprof-read";
	if (!recording->quality.unwound_samples)
		return "use --unwind stack, with which it is read from outside";
	if (has_flag(recording, JOURNAL_START_NO_SWITCH))
		return has_flag(recording, JOURNAL_START_MACHINE) ?
			       "name it with -p, and leave out --no-switch" :
			       "leave out --no-switch";
	return has_flag(recording, JOURNAL_START_MACHINE) ?
		       "name it with -p" :
		       "the recording's notes say why";
}

/* Returns the recording's first note that begins with @start, to be freed with g_free(); or NULL. */
static char *find_note(const struct recording *recording, const char *start)
{
	const GPtrArray *remarks = recording->quality.remarks;

	for (guint i = 0; i < remarks->len; i++) {
		if (g_str_has_prefix(remarks->pdata[i], start))
			return text_clean(remarks->pdata[i],
					  strlen(remarks->pdata[i]));
	}
	return NULL;
}

/* For a runtime that has announced nothing. */
static char *advise_switching_on(const struct recording *recording,
				 const struct runtime *runtime)
{
	const char *unless = runtime->advice.buffers_map ?
				     ", or had not yet written its perf map" :
				     "";
	const char *first = runtime->advice.buffers_map ?
				    "record until it exits, and " :
				    "";
	g_autofree char *start = g_strconcat(runtime->name, LEFT_OFF, NULL);
	char *left_off = find_note(recording, start);

	if (left_off)
		return left_off;
	if (runtime->agent.library)
		return g_strdup_printf("a %s had no agent; %s", runtime->name,
				       advise_on_agent(recording));
	if (!runtime->advice.own_switch)
		return g_strdup_printf(
			"%s has no way to name it that jitprof can use; %s",
			runtime->name, runtime->advice.for_jit);
	if (!runtime_has_switch(runtime))
		return g_strdup_printf(
			"%s was not switched on%s%s; start it with %s",
			runtime->name,
			runtime->advice.why_not_switched ? ", as " : "",
			runtime->advice.why_not_switched ?: "",
			runtime->advice.own_switch);
	if (runtime->advice.unreported &&
	    !has_flag(recording, JOURNAL_START_COMMAND |
					 JOURNAL_START_IMPORTED |
					 JOURNAL_START_NO_SWITCH))
		return g_strdup_printf(
			"%s did not report its code when it was asked; see the notes, or start it under jitprof-read, or with %s",
			runtime->name, runtime->advice.own_switch);
	if (!has_flag(recording, JOURNAL_START_COMMAND) &&
	    (!runtime->advice.unreported ||
	     has_flag(recording, JOURNAL_START_IMPORTED)))
		return g_strdup_printf(
			"%s was not switched on%s; %sstart it under jitprof-read, or with %s",
			runtime->name, unless, first,
			runtime->advice.own_switch);
	if (has_flag(recording, JOURNAL_START_NO_SWITCH))
		return g_strdup_printf(
			"%s was not switched on; leave out --no-switch",
			runtime->name);
	if (runtime_switches_in_process(runtime))
		return g_strdup_printf(
			"%s was not switched on, as it lacked the preloaded library or your own settings overruled that; start it with %s",
			runtime->name, runtime->advice.own_switch);
	return g_strdup_printf(
		"%s did not get jitprof's settings, as when a script or your environment overrules them%s; %ssee that it starts with %s",
		runtime->name, unless, first, runtime->advice.own_switch);
}

static char *advise_on_unread_code(const struct recording *recording,
				   const struct runtime *runtime)
{
	g_autofree char *cure = advise_switching_on(recording, runtime);

	return g_strdup_printf("reading memory does not name %s, and %s",
			       runtime->advice.unread_code, cure);
}

static char *advise_on_code(const struct recording *recording,
			    struct cause cause)
{
	const struct quality *quality = &recording->quality;
	const struct runtime *runtime = cause.runtime;
	/* Code from a runtime that cannot announce any is a library's. */
	const char *name = runtime && (runtime->advice.own_switch ||
				       runtime->agent.library) ?
				   runtime->name :
				   "its runtime";

	if (quality->code_events_lost)
		return g_strdup("code events were lost");
	if (cause.announced == ANNOUNCED_NOTHING_BUT_READ && runtime &&
	    runtime->advice.unread_code)
		return advise_on_unread_code(recording, runtime);
	if (cause.announced == ANNOUNCED_NOTHING_BUT_READ)
		return g_strdup_printf(
			"%s was read from outside, and this code may have been freed or replaced before the reader came, or its samples have no copy of the stack",
			name);
	if (cause.announced == ANNOUNCED_MAP && runtime &&
	    runtime->agent.library)
		return advise_switching_on(recording, runtime);
	if (cause.announced == ANNOUNCED_MAP && runtime &&
	    runtime->advice.buffers_map)
		return g_strdup_printf(
			"%s had not written all of its perf map; record until it exits",
			name);
	if (cause.announced == ANNOUNCED_REPORTS && runtime &&
	    runtime->advice.unreported)
		return g_strdup_printf(
			"a running %s does not report %s, nor all that ran before it was asked; start it under jitprof-read, or with %s",
			name, runtime->advice.unreported,
			runtime->advice.own_switch);
	if (cause.announced == ANNOUNCED_MAP ||
	    cause.announced == ANNOUNCED_REPORTS ||
	    cause.announced == ANNOUNCED_CODE)
		return g_strdup_printf("%s announced other code, but not this",
				       name);
	if (cause.announced == ANNOUNCED_UNFLUSHED &&
	    quality->announced.unreadable_dumps)
		return g_strdup(
			"a jitdump has no valid header; see what 'jitprof-read check' says of it");
	if (cause.announced == ANNOUNCED_UNFLUSHED && runtime &&
	    runtime->advice.map_switch)
		return g_strdup_printf(
			"%s had not written all of its jitdump; have it write a perf map, with %s",
			name, runtime->advice.map_switch);
	if (cause.announced == ANNOUNCED_UNFLUSHED && runtime &&
	    runtime_switches_in_process(runtime))
		return g_strdup_printf("%s had not written all of its jitdump",
				       name);
	if (cause.announced == ANNOUNCED_UNFLUSHED)
		return g_strdup_printf(
			"%s had not written all of its jitdump; have it write a perf map too",
			name);

	if (!runtime || runtime->advice.has_no_jit)
		return g_strdup(
			"no runtime announced it; have its JIT write a jitdump or a perf map");
	return advise_switching_on(recording, runtime);
}

static char *advise_on_script(const struct recording *recording,
			      const struct runtime *runtime)
{
	if (runtime->advice.own_switch && !runtime->advice.switch_is_for_jit)
		return advise_switching_on(recording, runtime);
	return g_strdup_printf(
		"jitprof cannot read the interpreter's frames in %s%s%s",
		runtime->name, runtime->advice.for_interpreter ? "; " : "",
		runtime->advice.for_interpreter ?: "");
}

/* For the flaws whose advice has nothing to fill in. */
static const char *fixed_advice(enum flaw flaw)
{
	switch (flaw) {
	case FLAW_CODE_GONE:
		return "mostly functions that ran while their runtime unloaded or replaced code, or ended, so that another may have taken their address";
	case FLAW_NO_KERNEL_SYMBOL:
		return "mostly in the kernel, which hides its symbols; record as root, with kernel.kptr_restrict below 2";
	case FLAW_KERNEL_CODE_CHANGED:
		return "mostly in kernel modules or BPF programs that came or went during the recording";
	case FLAW_NO_MAPPING:
		return "mostly outside any known mapping, as during exec or after lost process events";
	case FLAW_NO_STACK:
		return "mostly samples without a stack, such as waits from before the recording whose threads woke at once or may not be read";
	case FLAW_STACK_SWITCH:
		return "mostly where Go has changed to another stack, from which only frame pointers lead back; use Go 1.21 or later, and build any C code that it calls with -fno-omit-frame-pointer";
	case FLAW_USER_LOST:
		return "mostly in the kernel, where perf has not given the user's frames: the thread was 32-bit, or had not returned to user space by the end";
	case FLAW_NO_REGISTER:
		return "mostly in threads that were asleep at the start, where the caller depends on a register that the kernel does not show, but " INNERMOST;
	case FLAW_COPY_SHORTENED:
		return "mostly where the reader shortened the copy of the stack to keep up, but " INNERMOST;
	case FLAW_VIRTUAL_THREAD:
		return "mostly in virtual threads that have been parked, and have their older frames on the heap, but " INNERMOST;
	case FLAW_CODE_UNREAD:
		return "mostly in JIT code that could not be read, as its process had ended or freed the code, or jitprof may not read its memory";
	case FLAW_TOO_DEEP_TO_UNWIND:
		return "mostly thousands of frames deep, but " INNERMOST;
	default:
		return NULL;
	}
}

static const char *advise_on_copy(const struct journal_start *start)
{
	if (start->source == JOURNAL_SOURCE_MODULE)
		return "mostly where the copy of the stack ends, but " INNERMOST;
	if (start->flags & JOURNAL_START_IMPORTED)
		return "mostly where perf's copy of the stack ends; record with --call-graph dwarf,65528 if you have not, though perf also stops at a page that is untouched";
	if (start->period && start->period < FULL_COPY_PERIOD)
		return "mostly where the copy of the stack ends, which is shorter above 4,000 Hz; use -F 4000 or less";
	return "mostly where the copy of the stack ends: perf copies 64 KB at most, and stops at a page that is untouched; use the module";
}

static char *advise_on_contest(struct cause cause)
{
	const char *flaw =
		"a perf map has no times, and gives their addresses to several functions";

	if (cause.announced != ANNOUNCED_MAP ||
	    (cause.runtime && !cause.runtime->advice.switch_gives_dump &&
	     !cause.runtime->advice.has_no_jit))
		return g_strdup(flaw);
	if (cause.runtime && cause.runtime->advice.switch_gives_dump)
		return g_strdup_printf("%s; start %s with %s", flaw,
				       cause.runtime->name,
				       cause.runtime->advice.own_switch);
	return g_strconcat(flaw, "; have its JIT write a jitdump", NULL);
}

static char *advise_on_torn_dump(const struct runtime *runtime)
{
	const char *option = runtime ? runtime->advice.map_switch : NULL;

	return g_strdup_printf(
		"a jitdump had broken off before them, so newer code may have had their addresses; have its runtime write a perf map too%s%s",
		option ? ", with " : "", option ?: "");
}

/* Users can add unwind data only to code that they build themselves. */
static char *advise_on_unwind_data(const struct runtime *runtime,
				   const char *module)
{
	if (!module)
		return g_strdup(
			"mostly outside any known mapping, as during exec");
	if (runtime && runtime->advice.why_cut)
		return g_strconcat("mostly ", runtime->advice.why_cut, NULL);
	if (runtime && !runtime->advice.has_no_jit)
		return g_strdup_printf(
			"mostly in code that %s has generated, where neither unwind data nor a frame pointer leads to the caller",
			runtime->name);
	return g_strdup_printf(
		"mostly at %s, where neither unwind data nor a frame pointer leads to the caller; if you build that code, give it one of the two",
		module);
}

/* A walk that has come as far as the C library has passed through the user's own code. */
static char *advise_on_frame_pointers(struct cause cause, const char *module)
{
	const char *cure = "; use --unwind stack";

	if (cause.is_32_bit && g_str_has_prefix(module, "libc.so"))
		cure = ", and 32-bit code can be unwound only by frame pointers";
	else if (cause.is_32_bit)
		cure = "; build 32-bit code with -fno-omit-frame-pointer";
	return g_strdup_printf("mostly at %s, where the frame pointers end%s",
			       module, cure);
}

static char *advise_on_unread_frames(const struct recording *recording,
				     const struct runtime *runtime)
{
	const char *other_cure = "use --unwind stack, or ";

	if (has_flag(recording, JOURNAL_START_IMPORTED))
		other_cure = "record it with jitprof-read, or ";
	else if (recording->quality.unwound_samples)
		other_cure = "";
	return g_strdup_printf(
		"mostly in a %s that was unwound by frame pointers, which its compiled code does not keep; %sstart it with %s",
		runtime->name, other_cure,
		runtime->advice.frame_pointer_switch);
}

static char *advise_on_unnamed_code(const struct recording *recording,
				    struct cause cause)
{
	g_autofree char *advice = find_note(recording, DUMP_FAILED) ?:
					  advise_on_code(recording, cause);
	const char *other = cause.runtime ? cause.runtime->advice.other_code :
					    NULL;

	return other ? g_strdup_printf("it may be %s. Or else %s", other,
				       advice) :
		       g_steal_pointer(&advice);
}

static char *advise_on_lines(const struct runtime *runtime)
{
	if (!runtime || !runtime->advice.exact_lines_switch)
		return g_strdup(
			"its runtime does not record the place of every instruction, but the compiled function is exact");
	return g_strdup_printf(
		"the %s describes that code only at calls, but the compiled function is exact; start it with %s",
		runtime->name, runtime->advice.exact_lines_switch);
}

static char *advise_on_runtime_limit(const struct runtime *runtime)
{
	return g_strconcat(
		"mostly deeper than the runtime records for such an event, but " INNERMOST,
		runtime ? runtime->samples.for_depth : NULL, NULL);
}

static char *advise_on_depth(const struct journal_start *start)
{
	return g_strdup_printf(
		"mostly deeper than %u frames%s", start->max_frames,
		start->source == JOURNAL_SOURCE_MODULE ?
			", but " INNERMOST :
			"; raise kernel.perf_event_max_stack, or use the module");
}

char *advise(const struct recording *recording, struct cause cause)
{
	const struct journal_start *start = recording->journal.start;
	const char *module = cause.module && *cause.module ?
				     cause.module :
				     "an unknown address";

	switch (cause.flaw) {
	case FLAW_UNANNOUNCED_CODE:
		return advise_on_unnamed_code(recording, cause);
	case FLAW_CONTESTED:
		return advise_on_contest(cause);
	case FLAW_UNCONFIRMED:
		return advise_on_torn_dump(cause.runtime);
	case FLAW_NO_SCRIPT:
		return advise_on_script(recording, cause.runtime);
	case FLAW_APPROXIMATE:
		return advise_on_lines(cause.runtime);
	case FLAW_HIDDEN_CALLER:
		return g_strdup_printf(
			"mostly callers that on-stack replacement in %s hides from frame pointers; use --unwind stack",
			runtime_with_patchpoints(cause.runtime)->name);
	case FLAW_NO_SYMBOL:
		return g_strdup_printf(
			"mostly in %s, which is stripped; install its debug symbols, or set DEBUGINFOD_URLS, and convert or record again",
			module);
	case FLAW_DELETED_FILE:
		return g_strdup_printf(
			"mostly in %s, which had been deleted or replaced; restart its process and record again, or convert with its debug file",
			module);
	case FLAW_NO_FILE:
		return g_strdup_printf(
			"mostly in %s, which has no symbols or was written over, removed or unreadable when jitprof tried to read it",
			module);
	case FLAW_NO_FRAME_POINTER:
		return advise_on_frame_pointers(cause, module);
	case FLAW_RUNTIME_ENDED:
		return g_strdup_printf(
			"mostly in a %s that had ended when the reader came to its last samples",
			runtime_with_frames(cause.runtime)->name);
	case FLAW_RUNTIME_UNREAD:
		return advise_on_unread_frames(recording,
					       runtime_with_frames(
						       cause.runtime));
	case FLAW_NO_UNWIND_DATA:
	case FLAW_NO_JIT_UNWIND_DATA:
		return advise_on_unwind_data(cause.runtime,
					     module == cause.module ? module :
								      NULL);
	case FLAW_RUNTIME_LIMIT:
		return advise_on_runtime_limit(cause.runtime);
	case FLAW_COPY_ENDED:
		return g_strdup(advise_on_copy(start));
	case FLAW_TOO_DEEP:
		return advise_on_depth(start);
	default:
		return g_strdup(fixed_advice(cause.flaw));
	}
}
