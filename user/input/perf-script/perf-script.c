// SPDX-License-Identifier: GPL-2.0-only
/* The text of 'perf script' as an input. */

#include "base/error.h"
#include "base/lines.h"
#include "base/text.h"
#include "input/perf-script/stacks.h"

/* This many bytes are examined, which is room for the longest --header. */
#define HEAD_SIZE (1U << 20)
#define HEADER_RULE "# ========"
#define LOST_PREFIX "PERF_RECORD_LOST lost "
/* A frame's line has a tab, and then its address in a column of this width. */
#define ADDRESS_COLUMN 16

/* The lines that are no comments. */
struct source {
	struct lines lines;
	const u8 *start;
	struct cursor text; /* of the current line, without the space before it */
	struct cursor line; /* with that space */
	bool follows_blank;
	bool is_in_header;
};

struct reading {
	struct builder builder;
	struct source source;
	struct script_stacks stacks;
	GString *name;

	struct script_heading
		first; /* all headings have the fields that the first has */
	bool has_begun;
	bool has_files;
	u64 steps_back; /* how many samples have an earlier time than the one before */
	struct script_heading heading; /* of the sample that is being read */
	bool is_in_sample;
	bool has_chain; /* that sample's frames are on lines of their own */
};

static void source_init(struct source *source, const struct input *input,
			size_t most)
{
	*source = (struct source){ .start = g_bytes_get_data(input->bytes,
							     NULL) };
	lines_init(&source->lines, source->start,
		   MIN(g_bytes_get_size(input->bytes), most));
}

/* A thread's name may begin like a comment, but then its frames follow. */
static bool is_comment(const struct source *source)
{
	return (cursor_begins_with(source->line, "# ") ||
		(source->line.left == 1 && *source->line.pos == '#')) &&
	       !cursor_begins_with(source->lines.rest, "\t");
}

/* The command line in the header may go on in lines without a '#'. */
static bool next_line(struct source *source)
{
	u64 last = source->lines.number;
	struct cursor *line = &source->line;

	while (lines_next(&source->lines, &source->text)) {
		for (*line = source->text;
		     line->pos > source->start &&
		     (line->pos[-1] == ' ' || line->pos[-1] == '\t');
		     line->pos--)
			line->left++;
		if (cursor_begins_with(*line, HEADER_RULE))
			source->is_in_header =
				cursor_begins_with(source->lines.rest,
						   "# captured on");
		source->follows_blank = source->lines.number > last + 1;
		if (!source->is_in_header && !is_comment(source))
			return true;
	}
	return false;
}

static bool is_surely_frame(const struct source *source)
{
	struct cursor line = source->line;
	struct script_frame frame;

	return *line.pos == '\t' && line.left > ADDRESS_COLUMN &&
	       g_ascii_isxdigit(line.pos[ADDRESS_COLUMN]) &&
	       (line.left == ADDRESS_COLUMN + 1 ||
		line.pos[ADDRESS_COLUMN + 1] == ' ') &&
	       script_parse_frame(line, &frame);
}

/* The first two lines decide. ftrace's text has headings that are nearly the same. */
static enum input_match recognize_perf_script(const struct input *input)
{
	struct script_heading heading;
	struct script_frame frame;
	struct source source;

	source_init(&source, input, HEAD_SIZE);
	if (cursor_begins_with(source.lines.rest, "# tracer:") ||
	    !next_line(&source) ||
	    memchr(source.line.pos, '\0', source.line.left))
		return INPUT_MATCH_NO;
	heading = script_parse_heading(source.line);
	if (is_surely_frame(&source) || heading.record.left ||
	    (heading.has_time && (heading.has_tid || heading.event.left)) ||
	    (heading.frame.left &&
	     (heading.event.left || *source.line.pos == ' ')))
		return INPUT_MATCH_YES;
	if (next_line(&source) && (is_surely_frame(&source) ||
				   (heading.event.left && heading.has_tid &&
				    script_parse_frame(source.line, &frame))))
		return INPUT_MATCH_YES;
	return heading.has_time || (heading.has_tid && heading.event.left) ?
		       INPUT_MATCH_NEARLY :
		       INPUT_MATCH_NO;
}

static const char *name_of(struct reading *reading, struct cursor text)
{
	if (!text.left)
		return NULL;
	return g_string_append_len(g_string_truncate(reading->name, 0),
				   (const char *)text.pos, (gssize)text.left)
		->str;
}

static const struct event *event_of(struct reading *reading,
				    const struct script_heading *heading)
{
	const char *name = name_of(reading, heading->event) ?: "samples";
	struct event *event =
		g_hash_table_lookup(reading->builder.events, name);

	if (!event) {
		event = builder_event(&reading->builder, name,
				      event_by_name(name));
		event->period = heading->period;
	}
	if (heading->event.left)
		reading->builder.found |= INPUT_EVENT_NAMES;
	event->lacks_weights |= !heading->has_period;
	event->is_uneven |= heading->period != event->period;
	return event;
}

static int end_sample(struct reading *reading)
{
	const struct script_heading *heading = &reading->heading;
	struct builder *builder = &reading->builder;
	struct trace trace = { 0 };

	if (!reading->is_in_sample)
		return 0;
	reading->is_in_sample = false;
	trace.stack = script_stacks_take(&reading->stacks);
	trace.event = event_of(reading, heading);
	trace.thread = builder_thread(
		builder,
		(struct thread){ .pid = heading->pid,
				 .tid = heading->tid,
				 .name = name_of(reading, heading->comm) });
	if (heading->has_time)
		builder_cover(builder, heading->time, heading->time);
	return builder_add(builder, trace,
			   (struct sample){ heading->time, 1,
					    heading->period });
}

static int refuse_line(const struct reading *reading, const char *why)
{
	const struct source *source = &reading->source;

	return fail(
		"line %llu of %s %s: '%.*s'; save only the standard output of one 'perf script'",
		source->lines.number, reading->builder.input->path, why,
		(int)MIN(source->text.left, 60), source->text.pos);
}

/* Keeps one frame more than a stack may have, so that the builder refuses a deeper stack. */
static int add_frame(struct reading *reading, struct cursor text)
{
	struct script_place place = { 0 };

	if (!script_parse_frame(text, &place.frame))
		return refuse_line(reading,
				   "is no frame, as it lacks an address");
	reading->has_files |= place.frame.file.left > 0;
	if (reading->stacks.places->len <= BUILDER_DEPTH_MAX)
		g_array_append_val(reading->stacks.places, place);
	return 0;
}

static int begin_sample(struct reading *reading,
			const struct script_heading *heading)
{
	const struct script_heading *first = &reading->first;

	if (end_sample(reading))
		return -1;
	if (!reading->has_begun)
		reading->first = *heading;
	reading->has_begun = true;
	if (heading->has_time != first->has_time ||
	    !heading->event.left != !first->event.left ||
	    (!heading->has_time && !heading->event.left &&
	     (heading->has_tid != first->has_tid ||
	      !heading->frame.left != !first->frame.left)))
		return refuse_line(
			reading, "lacks the fields that the first sample has");
	reading->steps_back += heading->time < reading->heading.time;
	reading->heading = *heading;
	reading->is_in_sample = true;
	reading->has_chain = false;
	return heading->frame.left ? add_frame(reading, heading->frame) : 0;
}

/* If -F has nothing for a heading, a sample begins with its first frame. */
static int take_frame(struct reading *reading)
{
	if ((!reading->is_in_sample ||
	     (reading->source.follows_blank && reading->has_chain &&
	      !reading->first.has_time && !reading->first.event.left &&
	      !reading->first.has_tid && !reading->first.comm.left)) &&
	    begin_sample(reading, &(struct script_heading){ 0 }))
		return -1;
	/* What seemed to be the sampled address in the heading was that of the data. */
	if (!reading->has_chain)
		g_array_set_size(reading->stacks.places, 0);
	reading->has_chain = true;
	return add_frame(reading, reading->source.text);
}

static void take_source(struct reading *reading)
{
	GArray *places = reading->stacks.places;
	struct script_place *place =
		&g_array_index(places, struct script_place, places->len - 1);
	bool is_inlined;

	place->line = script_parse_source(reading->source.text, &place->source,
					  &is_inlined);
	place->frame.is_inlined |= is_inlined;
}

static int take_record(struct reading *reading, struct cursor record)
{
	if (cursor_begins_with(record, LOST_PREFIX))
		reading->builder.profile->samples_lost +=
			g_ascii_strtoull(name_of(reading, record) +
						 strlen(LOST_PREFIX),
					 NULL, 10);
	return end_sample(reading);
}

/* A tracepoint's text can have line breaks. Only a time then tells the next heading from that text. */
static bool continues_trace(const struct reading *reading)
{
	const struct source *source = &reading->source;
	struct script_frame frame;

	return reading->is_in_sample && !reading->stacks.places->len &&
	       reading->heading.has_time &&
	       script_is_tracepoint(reading->heading.event) &&
	       !is_surely_frame(source) &&
	       !(script_parse_frame(source->text, &frame) &&
		 (frame.file.left || frame.is_inlined)) &&
	       !script_parse_heading(source->line).has_time;
}

static int take_line(struct reading *reading)
{
	const struct source *source = &reading->source;
	bool goes_on = reading->is_in_sample && !source->follows_blank;
	struct script_heading heading;
	struct script_frame frame;

	if (memchr(source->line.pos, '\0', source->line.left))
		return refuse_line(reading, "holds a NUL");
	/* With call chains, the sampled instruction follows on a line of its own. */
	if (continues_trace(reading) ||
	    cursor_begins_with(source->line, " insn:") ||
	    cursor_begins_with(source->line, " ilen:"))
		return 0;
	if (memchr(source->line.pos, '\r', source->line.left) &&
	    !script_is_tracepoint(reading->heading.event))
		return fail(
			"line %llu of %s holds a carriage return; save it with LF or CRLF at the ends of lines",
			source->lines.number, reading->builder.input->path);
	if (*source->line.pos == '\t')
		return take_frame(reading);
	heading = script_parse_heading(source->line);
	if (heading.record.left)
		return take_record(reading, heading.record);
	if (goes_on && !heading.has_time) {
		/* A line of source has two spaces before it. A frame may have lost its tab. */
		if (reading->stacks.places->len &&
		    source->line.left == source->text.left + 2 &&
		    !heading.frame.left && !heading.has_tid &&
		    !script_parse_frame(source->text, &frame)) {
			take_source(reading);
			return 0;
		}
		if (!reading->heading.frame.left &&
		    !(heading.event.left &&
		      (heading.has_tid || heading.has_period)) &&
		    script_parse_frame(source->text, &frame) &&
		    frame.symbol.left)
			return take_frame(reading);
	}
	return begin_sample(reading, &heading);
}

/* perf ends every line, and a whole line of a frame ends in the frame's file. */
static bool is_cut_short(const struct reading *reading)
{
	const struct source *source = &reading->source;
	struct script_frame frame;

	if (source->lines.unfinished && *source->line.pos == '\t' &&
	    !(script_parse_frame(source->text, &frame) && frame.symbol.left))
		return true;
	return source->lines.unfinished && reading->has_files &&
	       source->text.pos[source->text.left - 1] != ')' &&
	       source->line.left != source->text.left + 2;
}

static int read_lines(struct reading *reading)
{
	while (next_line(&reading->source)) {
		if (is_cut_short(reading)) {
			input_warn(
				reading->builder.input,
				"is cut short, so its last sample is LEFT OUT");
			reading->is_in_sample &= *reading->source.line.pos !=
						 '\t';
		} else if (take_line(reading)) {
			return -1;
		}
	}
	return end_sample(reading);
}

/* A process has the latest name of its first thread or, if that has no samples, of another thread. */
static void name_processes(struct profile *profile)
{
	g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < profile->threads->len; i++) {
		const struct thread *thread = profile->threads->pdata[i];
		void *pid = GUINT_TO_POINTER(thread->pid);

		if (thread->tid == thread->pid ||
		    !g_hash_table_contains(names, pid))
			g_hash_table_insert(names, pid, (void *)thread->name);
	}
	for (guint i = 0; i < profile->threads->len; i++) {
		struct thread *thread = profile->threads->pdata[i];

		thread->process_name =
			thread->pid ?
				g_hash_table_lookup(names,
						    GUINT_TO_POINTER(
							    thread->pid)) :
				thread->name;
		thread->process_title = thread->process_name;
		thread->process_label = thread->process_name;
	}
}

/* The text has the events in no order, so CPU time is shown first wherever it comes. */
static void choose_event(struct profile *profile)
{
	for (guint i = 0; !profile->event && i < profile->events->len; i++) {
		const struct event *event = profile->events->pdata[i];

		if (event->is_cpu)
			profile->event = event;
	}
}

static int open_perf_script(struct input *input, u32 naming)
{
	g_autoptr(GString) name = g_string_new(NULL);
	struct reading reading = { .name = name };
	struct profile *profile;
	int status;

	builder_init(&reading.builder, input, naming);
	profile = reading.builder.profile;
	source_init(&reading.source, input, SIZE_MAX);
	script_stacks_init(&reading.stacks, &reading.builder);
	status = read_lines(&reading);
	script_stacks_exit(&reading.stacks);

	if (reading.builder.found & INPUT_THREADS)
		name_processes(profile);
	choose_event(profile);
	/* perf sorts its samples, and joined files go back only once each. */
	if (reading.steps_back > profile->total / 8 + 8) {
		reading.builder.found &= ~INPUT_TIMES;
		input_warn(
			input,
			"has times that are out of order, as from --deltatime, so they are LEFT OUT");
	}
	if (profile->samples_lost)
		input_warn(input, "says that perf LOST %s record%s",
			   COUNT(profile->samples_lost),
			   PLURAL(profile->samples_lost));
	return builder_finish(&reading.builder, status);
}

const struct input_format input_perf_script = {
	.name = "the text of 'perf script'",
	.size_max = 4ULL << 30,
	.has_tiers_and_lines = true,
	.has_tasks = true,
	.has_events = true,
	.recognize = recognize_perf_script,
	.open = open_perf_script,
};
