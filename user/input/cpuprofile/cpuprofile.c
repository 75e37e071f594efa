// SPDX-License-Identifier: GPL-2.0-only
/* A .cpuprofile as an input: the JSON that V8's profiler writes for one thread. */

#include <math.h>

#include "base/bytes.h"
#include "base/cursor.h"
#include "base/error.h"
#include "base/search.h"
#include "base/sort.h"
#include "base/text.h"
#include "input/cpuprofile/tree.h"

#define HEAD_SIZE 1024
#define FIRST_KEYS \
	"nodes|head|startTime|endTime|samples|timeDeltas|timestamps|typeId|uid|title|profile"
/* A file that has only counts may stand for this many samples. */
#define HITS_MAX 2000000

struct tick {
	u64 time;
	struct call *call;
};

struct reading {
	struct builder builder;
	struct call_tree tree;
	GArray *ticks;
	u64 start;
	u64 end;
};

static struct cursor text_of(const struct input *input)
{
	struct cursor text = cursor_of(input->bytes);

	cursor_take_prefix(&text, TEXT_BOM_IN_UTF8);
	return text;
}

static bool has_text(struct cursor text, const char *wanted)
{
	return memmem(text.pos, text.left, wanted, strlen(wanted));
}

/* A heap profile has the same tree, with a size in each node. */
static enum input_match recognize_cpuprofile(const struct input *input)
{
	g_autoptr(GRegex) start =
		g_regex_new("\\s*\\{\\s*\"(" FIRST_KEYS ")\"\\s*:",
			    G_REGEX_RAW | G_REGEX_ANCHORED, 0, NULL);
	struct cursor text = text_of(input),
		      head = { text.pos, MIN(text.left, HEAD_SIZE) };

	text.left = MIN(text.left, input_cpuprofile.size_max);
	return text.left &&
			       g_regex_match_full(start, (const char *)head.pos,
						  (gssize)head.left, 0, 0, NULL,
						  NULL) &&
			       !has_text(head, "\"selfSize\":") &&
			       has_text(text, "\"functionName\"") ?
		       INPUT_MATCH_YES :
		       INPUT_MATCH_NO;
}

/* A time that is too large stays so, for the builder to refuse. */
static s64 nanoseconds_of(const json_t *number, double scale)
{
	double most = (double)BUILDER_NUMBER_MAX,
	       value = json_number_value(number) * scale;

	if (json_is_integer(number) && fabs(value) < most)
		return json_integer_value(number) * (s64)scale;
	return llround(CLAMP(value, -most, most));
}

static int earlier_first(const void *a, const void *b)
{
	return COMPARE(((const struct tick *)a)->time,
		       ((const struct tick *)b)->time);
}

static void add_tick(struct reading *reading, struct call *call, u64 time)
{
	struct tick tick = { time, call };

	call->samples++;
	g_array_append_val(reading->ticks, tick);
}

/* A time may be a little earlier than the one before. */
static const char *read_ticks(struct reading *reading, const json_t *samples,
			      const json_t *times, bool are_deltas)
{
	u64 time = reading->start;
	const json_t *id;
	size_t i;

	if (times && json_array_size(times) < json_array_size(samples))
		return "fewer times than samples";
	json_array_foreach(samples, i, id)
	{
		struct call *call = call_tree_find(&reading->tree, id);
		const json_t *number = json_array_get(times, i);

		if (!call)
			return "a sample of a node that is missing";
		if (times && !json_is_number(number))
			return "a time that is no number";
		time = (are_deltas ? time : 0) + nanoseconds_of(number, 1e3);
		if (time >= BUILDER_NUMBER_MAX)
			return "a time that is negative or too large";
		add_tick(reading, call, time);
	}
	sort_array(reading->ticks, earlier_first);
	return NULL;
}

static const char *read_hits(struct reading *reading)
{
	for (guint i = 0; i < reading->tree.calls->len; i++) {
		struct call *call = reading->tree.calls->pdata[i];
		u64 hits = json_integer_value(
			json_object_get(call->json, "hitCount"));

		if (hits > HITS_MAX - reading->ticks->len)
			return "a hitCount that is negative, or over " G_STRINGIFY(
				HITS_MAX) " hits in all";
		while (hits--)
			add_tick(reading, call, 0);
	}
	return NULL;
}

/* As in Chrome's DevTools, a sample lasts until the next one, and the last sample for the mean interval. */
static int add_samples(struct reading *reading, bool has_times)
{
	const struct tick *ticks = (const struct tick *)reading->ticks->data;
	struct builder *builder = &reading->builder;
	guint count = reading->ticks->len;
	u64 mean = has_times && count > 1 ?
			   (ticks[count - 1].time - ticks->time) / (count - 1) :
			   (reading->end - reading->start) / MAX(count, 1);
	struct trace trace = {
		builder_thread(builder, (struct thread){ 0 }),
		.event = builder_event(builder, "cpu",
				       (struct event){ .is_cpu = true,
						       .is_time = true,
						       .has_clock = true,
						       .is_uneven = has_times,
						       .lacks_weights = !mean,
						       .period = mean }),
	};

	if (has_times)
		builder_cover(builder,
			      reading->start ?:
				      count  ? ticks->time :
					       0,
			      MAX(reading->end, count ? ticks->time : 0));
	for (guint i = 0; i < count; i++) {
		u64 weight = has_times && i + 1 < count ?
				     ticks[i + 1].time - ticks[i].time :
				     mean;

		trace.stack =
			call_tree_take_stack(&reading->tree, ticks[i].call);
		if (builder_add(builder, trace,
				(struct sample){ ticks[i].time, 1, weight }))
			return -1;
	}
	return 0;
}

/* The old form gives its start and its end in seconds. */
static int read_profile(struct reading *reading, json_t *profile)
{
	const char *fault =
		call_tree_init(&reading->tree, &reading->builder, profile);
	const json_t *samples = json_object_get(profile, "samples");
	const json_t *deltas = json_object_get(profile, "timeDeltas");
	const json_t *times = deltas ?: json_object_get(profile, "timestamps");
	double scale = reading->tree.is_nested ? 1e9 : 1e3;
	s64 start =
		nanoseconds_of(json_object_get(profile, "startTime"), scale);
	s64 end = nanoseconds_of(json_object_get(profile, "endTime"), scale);
	bool has_samples = json_array_size(samples);

	reading->start = MAX(start, 0);
	reading->end = MAX(end, (s64)reading->start);
	if (!fault)
		fault = has_samples ?
				read_ticks(reading, samples, times, deltas) :
				read_hits(reading);
	if (fault)
		return fail(
			"%s is a damaged .cpuprofile: it has %s; write the file again",
			reading->builder.input->path, fault);
	return add_samples(reading, has_samples && times);
}

static int open_cpuprofile(struct input *input, u32 naming)
{
	struct cursor text = text_of(input);
	struct reading reading = { 0 };
	json_error_t error;
	json_t *root = json_loadb((const char *)text.pos ?: "", text.left,
				  JSON_ALLOW_NUL, &error);
	int status;

	if (!root)
		return fail(
			"%s is a .cpuprofile that is cut short or damaged: %s at byte %d; copy or write the file again",
			input->path, error.text, error.position);
	builder_init(&reading.builder, input, naming);
	reading.builder.found |= INPUT_EVENT_NAMES;
	reading.builder.has_all_frames = true;
	reading.ticks = g_array_new(FALSE, FALSE, sizeof(struct tick));
	/* The inspector's reply has the profile as a member. */
	status = read_profile(&reading,
			      json_object_get(root, "profile") ?: root);
	if (input->needs.by_line)
		input_warn(
			input,
			"counts the hits on each line but has no times for them, so a line's time, and its share of a range, are estimates");
	g_array_unref(reading.ticks);
	call_tree_exit(&reading.tree);
	json_decref(root);
	return builder_finish(&reading.builder, status);
}

const struct input_format input_cpuprofile = {
	.name = "a .cpuprofile",
	.size_max = 256ULL << 20,
	.has_tiers_and_lines = true,
	.has_tasks = true,
	.has_events = true,
	.recognize = recognize_cpuprofile,
	.open = open_cpuprofile,
};
