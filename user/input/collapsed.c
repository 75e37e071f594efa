// SPDX-License-Identifier: GPL-2.0-only
/* Collapsed stacks as an input: "root;...;leaf COUNT". */

#include <math.h>
#include <stdio.h>

#include "base/error.h"
#include "base/text.h"
#include "input/collapsed-lines.h"
#include "input/collapsed-recognize.h"

/* Longer stacks are refused. */
#define COLLAPSED_DEPTH_MAX 100000

/* The share of the total by which rounding may change the counts, all together. */
#define ROUNDING_MAX 0.02L

struct reading {
	const char *name;
	struct profile *profile;
	const struct thread *thread;
	struct stack *stack;
};

/* Takes off a suffix such as "_[k]", by which other tools give the type. */
static enum frame_type take_type(char *name)
{
	static const char letters[] = "0ji..k1";
	size_t length = strlen(name);
	const char *letter;

	if (length < 5 || strncmp(name + length - 4, "_[", 2) != 0 ||
	    name[length - 1] != ']' || name[length - 2] == '.')
		return FRAME_UNKNOWN;
	letter = strchr(letters, name[length - 2]);
	if (!letter)
		return FRAME_UNKNOWN;
	name[length - 4] = '\0';
	return (enum frame_type)(letter - letters);
}

/* Splits the line's stack into frames. An empty name becomes an unknown frame. */
static int read_frames(struct reading *reading,
		       const struct collapsed_line *line)
{
	struct stack *stack = reading->stack;
	char *text = line->stack;

	stack->cut = g_str_has_prefix(text, NAME_CUT ";");
	stack->depth = 0;
	for (char *end = text + strlen(text), *start; end; end = start) {
		struct function function = { .module = "", .file = "" };
		enum frame_type type;
		char *name;

		*end = '\0';
		start = memrchr(text, ';', end - text);
		name = start ? start + 1 : text;
		if (!start && stack->cut)
			break;
		if (stack->depth == COLLAPSED_DEPTH_MAX)
			return fail(
				"line %llu of %s has over %d frames; cut its stacks shorter",
				line->number, reading->name,
				COLLAPSED_DEPTH_MAX);

		type = take_type(name);
		function.name = *name ? name : NAME_UNKNOWN;
		stack->frames[stack->depth++] =
			profile_frame(reading->profile,
				      (struct frame){
					      profile_function(reading->profile,
							       function),
					      .type = type });
	}
	return 0;
}

/* The share of the total that rounding would move, were all counts multiplied by @scale. */
static long double rounding_error(const GArray *lines, long double scale)
{
	long double total = 0, error = 0;

	for (guint i = 0; i < lines->len; i++) {
		long double count =
			scale *
			g_array_index(lines, struct collapsed_line, i).count;

		total += count;
		error += fabsl(count - roundl(count));
	}
	return error > 0 ? error / total : 0;
}

/*
 * A profile's counts are integers. Returns the factor for the file's counts, and warns if they have
 * fractions.
 */
static long double choose_scale(const GArray *lines, const char *name)
{
	g_autofree char *shown = text_clean(name, strlen(name));
	long double scale = 1;

	while (rounding_error(lines, scale) > ROUNDING_MAX && scale < 1e30L)
		scale *= 10;
	if (scale > 1)
		fprintf(stderr,
			"jitprof-read: WARNING: %s has counts with fractions that are too large to round off, so every count is shown MULTIPLIED by %.0Lf\n",
			shown, scale);
	else if (rounding_error(lines, 1) > 0)
		fprintf(stderr,
			"jitprof-read: WARNING: %s has counts with fractions, which are shown rounded\n",
			shown);
	return scale;
}

/* The fraction that rounding takes from a line goes to the next line, so the total is preserved. */
static int add_samples(struct reading *reading, const GArray *lines)
{
	long double scale = choose_scale(lines, reading->name), rest = 0;
	struct profile *profile = reading->profile;
	struct trace trace = { reading->thread, .event = profile->event };

	for (guint i = 0; i < lines->len; i++) {
		const struct collapsed_line *line =
			&g_array_index(lines, struct collapsed_line, i);
		long double exact = scale * line->count;
		u64 count = (u64)floorl(exact);

		rest += exact - floorl(exact);
		if (rest >= 0.5L) {
			rest--;
			count++;
		}
		if (!count)
			continue;
		if (read_frames(reading, line))
			return -1;
		trace.stack = profile_stack(profile, reading->stack);
		profile_add_sample(profile,
				   (struct sample){
					   0, count, count,
					   profile_trace(profile, trace) });
	}
	return 0;
}

static GPtrArray *events_of_text(void)
{
	GPtrArray *events = events_create();

	events_add(events, "samples");
	return events;
}

/* The format has neither times nor threads. */
static int open_collapsed(struct input *input, u32 naming)
{
	const char *name = input->path;
	g_autoptr(GArray) lines = collapsed_lines_read(input->bytes, name);
	struct reading reading = { name };
	int failed;

	if (!lines || collapsed_lines_check(lines, name))
		return -1;
	reading.profile = profile_create(events_of_text());
	reading.thread =
		profile_add_thread(reading.profile,
				   (struct thread){ .name = "all threads",
						    .process_name = "" });
	reading.stack = g_malloc(stack_size(COLLAPSED_DEPTH_MAX));
	failed = add_samples(&reading, lines);
	g_free(reading.stack);
	if (failed) {
		profile_destroy(reading.profile);
		return -1;
	}
	input->profile = reading.profile;
	return 0;
}

const struct input_format input_collapsed = {
	.name = "collapsed stacks",
	.syntax = "root;...;leaf COUNT",
	.recognize = collapsed_recognize,
	.open = open_collapsed,
};
