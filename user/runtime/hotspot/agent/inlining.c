// SPDX-License-Identifier: MIT

#include <stdlib.h>

#include "runtime/hotspot/agent/inlining.h"

#include <jvmticmlr.h>

#define NO_FUNCTION (~0U)

static const jvmtiCompiledMethodLoadInlineRecord *find_record(const void *info)
{
	static const jvmtiCompiledMethodLoadInlineRecord none;
	const jvmtiCompiledMethodLoadRecordHeader *header = info;

	while (header && header->kind != JVMTI_CMLR_INLINE_INFO)
		header = header->next;
	return header ? (const void *)header : &none;
}

static bool allocate(struct inlining *inlining,
		     const jvmtiCompiledMethodLoadInlineRecord *record)
{
	size_t frames = 1, ranges = record->numpcs + 1;

	for (jint i = 0; i < record->numpcs; i++)
		frames += record->pcinfo[i].numstackframes;
	*inlining = (struct inlining){
		.methods = malloc(frames * sizeof(*inlining->methods)),
		.functions = malloc(frames * sizeof(*inlining->functions)),
		.frames = malloc(frames * sizeof(*inlining->frames)),
		.ranges = malloc(ranges * sizeof(*inlining->ranges)),
		.lines = malloc(ranges * sizeof(*inlining->lines)),
	};
	inlining->tree = (struct jitprof_tree){ inlining->functions,
						inlining->frames,
						inlining->ranges };
	return inlining->methods && inlining->functions && inlining->frames &&
	       inlining->ranges && inlining->lines;
}

static u32 function_of(struct inlining *inlining, jmethodID id)
{
	u32 count = inlining->tree.nr_functions;
	struct method *method = &inlining->methods[count];

	for (u32 i = count; i--;) {
		if (inlining->methods[i].id == id)
			return i;
	}
	if (!method_read(method, id)) {
		method_free(method);
		return NO_FUNCTION;
	}
	inlining->functions[count] =
		(struct jitprof_function){ method->name, method->file ?: "" };
	return inlining->tree.nr_functions++;
}

/* Returns how many outermost frames @a and @b have in common. */
static jint shared_depth(const PCStackInfo *a, const PCStackInfo *b)
{
	jint i = a->numstackframes, j = b->numstackframes;

	while (i && j && a->methods[i - 1] == b->methods[j - 1] &&
	       a->bcis[i - 1] == b->bcis[j - 1])
		i--, j--;
	return a->numstackframes - i;
}

/*
 * Returns the innermost frame of @stack, or 0. @frame is the innermost frame of @last, whose outer
 * frames are reused.
 */
static u32 add_frames(struct inlining *inlining, const PCStackInfo *stack,
		      const PCStackInfo *last, u32 frame)
{
	jint shared = frame ? shared_depth(stack, last) : 0;

	for (jint depth = frame ? last->numstackframes : 0; depth > shared;
	     depth--)
		frame = inlining->frames[frame - 1].caller;

	for (jint i = stack->numstackframes - shared; i--;) {
		u32 function =
			frame ? function_of(inlining, stack->methods[i]) : 0;
		jint index = stack->bcis[i] < 0 ? 0 : stack->bcis[i];

		if (function == NO_FUNCTION)
			return 0;
		inlining->frames[inlining->tree.nr_frames] =
			(struct jitprof_frame){
				function,
				method_line_at(&inlining->methods[function],
					       index),
				index, frame
			};
		frame = ++inlining->tree.nr_frames;
	}
	return frame;
}

/* perf knows nothing of inlining, and gets the innermost line. */
static void add_range(struct inlining *inlining, u32 offset, u32 frame,
		      bool stands_alone)
{
	const struct jitprof_frame *innermost =
		frame ? &inlining->frames[frame - 1] : NULL;
	struct jitprof_line line = {
		offset, innermost ? innermost->line : 0, 0,
		inlining->functions[innermost ? innermost->function : 0].file
	};
	u32 ranges = inlining->tree.nr_ranges;
	size_t lines = inlining->nr_lines;

	if (!ranges || stands_alone ||
	    inlining->ranges[ranges - 1].frame != frame)
		inlining->ranges[inlining->tree.nr_ranges++] =
			(struct jitprof_range){ offset, frame };
	if (!lines || inlining->lines[lines - 1].line != line.line ||
	    inlining->lines[lines - 1].file != line.file)
		inlining->lines[inlining->nr_lines++] = line;
}

/* Each of HotSpot's addresses is the end of the stretch that it describes. */
bool inlining_read(struct inlining *inlining, jmethodID method, const u8 *start,
		   jint size, const void *info, bool is_approximate)
{
	const jvmtiCompiledMethodLoadInlineRecord *record = find_record(info);
	const PCStackInfo *last = NULL;
	u32 offset = 0, frame = 0;

	if (!allocate(inlining, record) ||
	    function_of(inlining, method) == NO_FUNCTION)
		return false;

	for (jint i = 0; i < record->numpcs; i++) {
		const PCStackInfo *stack = &record->pcinfo[i];
		ptrdiff_t end = (const u8 *)stack->pc - start;

		if (end <= offset || end > size)
			continue;
		frame = add_frames(inlining, stack, last, frame);
		add_range(inlining, offset, frame, is_approximate);
		last = stack;
		offset = end;
	}
	if (offset)
		add_range(inlining, offset, 0, is_approximate);
	return true;
}

void inlining_free(struct inlining *inlining)
{
	for (u32 i = 0; i < inlining->tree.nr_functions; i++)
		method_free(&inlining->methods[i]);
	free(inlining->methods);
	free(inlining->functions);
	free(inlining->frames);
	free(inlining->ranges);
	free(inlining->lines);
}
