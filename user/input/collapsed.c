// SPDX-License-Identifier: GPL-2.0-only
/* Collapsed stacks as an input: "root;...;leaf COUNT". */

#include "input/collapsed.h"
#include "base/error.h"
#include "base/lines.h"

/* So that the counts of any file can be added up. */
#define TOTAL_MAX (1ULL << 62)

struct reading {
	const char *name;
	struct lines lines;
	struct profile *profile;
	const struct thread *thread;
	struct stack *stack;
};

/* Takes off a suffix such as "_[k]", by which other tools give the type. */
static enum frame_type take_type(char *name)
{
	static const char letters[FRAME_TYPES + 1] = "0ji..k1";
	size_t length = strlen(name);
	const char *letter;

	if (length < 5 || strncmp(name + length - 4, "_[", 2) != 0 ||
	    name[length - 1] != ']' || name[length - 2] == '.')
		return FRAME_NATIVE;
	letter = strchr(letters, name[length - 2]);
	if (!letter)
		return FRAME_NATIVE;
	name[length - 4] = '\0';
	return (enum frame_type)(letter - letters);
}

static int read_frames(struct reading *reading, char *text, size_t length)
{
	struct stack *stack = reading->stack;

	stack->cut = g_str_has_prefix(text, NAME_CUT ";");
	stack->depth = 0;
	for (char *end = text + length, *start; end; end = start) {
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
				reading->lines.number, reading->name,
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

static int read_line(struct reading *reading, struct cursor line)
{
	g_autofree char *text = g_strndup((const char *)line.pos, line.left);
	size_t length = strlen(text);
	struct trace trace = { reading->thread,
			       .event = reading->profile->event };
	guint64 count;

	if (length < line.left)
		return fail(
			"line %llu of %s holds a NUL; name a recording, or collapsed stacks that are unpacked and in UTF-8",
			reading->lines.number, reading->name);

	if (strchr(text, '\r'))
		return fail(
			"line %llu of %s holds a carriage return; save it with LF or CRLF at the ends of lines",
			reading->lines.number, reading->name);

	while (length && !g_ascii_isspace(text[length - 1]))
		length--;
	if (!length ||
	    !g_ascii_string_to_unsigned(text + length, 10, 0,
					TOTAL_MAX - reading->profile->total,
					&count, NULL))
		return *text == '#' ?
			       0 :
			       fail("line %llu of %s ends in '%.40s', which is no count below 2^62; write 'root;...;leaf COUNT'",
				    reading->lines.number, reading->name,
				    text + length);

	while (g_ascii_isspace(text[length - 1]))
		length--;
	if (!count)
		return 0;
	if (read_frames(reading, text, length))
		return -1;
	trace.stack = profile_stack(reading->profile, reading->stack);
	profile_add_sample(reading->profile,
			   (struct sample){
				   0, count, count,
				   profile_trace(reading->profile, trace) });
	return 0;
}

static GPtrArray *events_of_text(void)
{
	GPtrArray *events = events_create();

	events_add(events, "samples");
	return events;
}

/* The format has neither times nor threads. @name is for messages. */
int collapsed_read(GBytes *text, const char *name, struct profile **ret)
{
	g_autofree struct stack *stack =
		g_malloc(stack_size(COLLAPSED_DEPTH_MAX));
	struct reading reading = { name,
				   .profile = profile_create(events_of_text()),
				   .stack = stack };
	struct cursor line;

	reading.thread =
		profile_add_thread(reading.profile,
				   (struct thread){ .name = "all threads",
						    .process_name = "" });
	lines_init(&reading.lines, g_bytes_get_data(text, NULL),
		   g_bytes_get_size(text));
	while (lines_next(&reading.lines, &line)) {
		if (read_line(&reading, line)) {
			profile_destroy(reading.profile);
			return -1;
		}
	}
	*ret = reading.profile;
	return 0;
}
