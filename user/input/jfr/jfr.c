// SPDX-License-Identifier: GPL-2.0-only
/* A JFR file as an input, from the JDK, async-profiler or jitprof. It is read a chunk at a time. */

#include "base/bytes.h"
#include "base/error.h"
#include "base/text.h"
#include "format/jfr/header.h"
#include "input/jfr/stacks.h"
#include "input/jfr/unread.h"

#define CLOCK .is_time = true, .has_clock = true
#define BYTES .is_allocation = true, .is_uneven = true
#define WAITS .is_time = true, .is_contention = true, .is_uneven = true

static const struct {
	const char *name;
	struct event model;
} measures[JFR_MEASURES] = {
	[JFR_CPU_TIME] = { "cpu-time", { .is_cpu = true, CLOCK } },
	[JFR_EXECUTION] = { "cpu", { .is_cpu = true, CLOCK } },
	[JFR_WALL] = { "wall",
		       { CLOCK, .has_waits = true, .is_uneven = true } },
	[JFR_ALLOCATION] = { "alloc", { BYTES } },
	[JFR_TLAB_ALLOCATION] = { "alloc-tlab", { BYTES } },
	[JFR_LIVE] = { "live", { BYTES, .is_live = true } },
	[JFR_MALLOC] = { "malloc", { BYTES } },
	[JFR_LOCK] = { "lock", { WAITS } },
	[JFR_NATIVE_LOCK] = { "native-lock", { WAITS } },
	[JFR_NATIVE] = { "native", { CLOCK } },
	[JFR_PARK] = { "park",
		       { .is_time = true,
			 .has_waits = true,
			 .is_uneven = true } },
	[JFR_OLD_OBJECT] = { "old-objects", { BYTES, .is_live = true } },
};

struct reading {
	struct builder builder;
	struct jfr_settings settings;
	struct event
		*events[JFR_MEASURES]; /* the first of each measure, or NULL */
	const struct frame *state_frames[STATES];
	GHashTable *unread;
	u64 negative; /* how many samples have a weight below 0 */
	/* The set of threads that have one of Flight Recorder's samples of allocations */
	GHashTable *allocators;
	u64 first_allocations; /* the weight of each one's first such sample */
	bool has_unscaled_objects; /* in samples of live objects */

	/* These two are for the current chunk. */
	struct jfr_stacks *stacks;
	GHashTable *threads; /* by where the constant lies */
};

static enum input_match recognize_jfr(const struct input *input)
{
	size_t size;
	const void *data = g_bytes_get_data(input->bytes, &size);

	return size >= sizeof(JFR_MAGIC) &&
			       !memcmp(data, JFR_MAGIC, sizeof(JFR_MAGIC)) ?
		       INPUT_MATCH_YES :
		       INPUT_MATCH_NO;
}

/* Virtual threads count as one thread, as they do in a recording. */
static const struct thread *thread_of(struct reading *reading,
				      struct jfr_value value)
{
	const struct thread *thread =
		g_hash_table_lookup(reading->threads, value.bytes.pos);
	struct thread key = { .pid = reading->settings.pid,
			      .process_name = reading->settings.program };
	struct jfr_thread described;

	if (thread)
		return thread;
	described = jfr_thread_of(value);
	if (described.is_virtual) {
		key.name = "virtual threads";
	} else {
		key.name = described.name ?: "unknown thread";
		key.tid = described.tid;
		key.runtime_id = described.language_id;
	}
	thread = builder_thread(&reading->builder, key);
	g_hash_table_insert(reading->threads, (void *)value.bytes.pos,
			    (void *)thread);
	g_free(described.name);
	return thread;
}

/* JFR's names for states are jitprof's in capitals, as in "STATE_SLEEPING". */
static enum thread_state state_of(const struct jfr_sample *sample)
{
	g_autofree char *name =
		sample->measure == JFR_WALL ? jfr_text(sample->state) : NULL;

	for (int state = 0;
	     name && g_str_has_prefix(name, "STATE_") && state < STATES;
	     state++) {
		if (!g_ascii_strcasecmp(name + strlen("STATE_"),
					thread_state_names[state]))
			return state;
	}
	return STATE_RUNNING;
}

static const struct event *event_of(struct reading *reading,
				    const struct jfr_sample *sample)
{
	struct event model = measures[sample->measure].model, *event;

	/* jitprof writes further events of time with types of their own. */
	if (sample->measure == JFR_COUNTER &&
	    !g_hash_table_contains(reading->builder.events, sample->name)) {
		model = event_by_name(sample->name);
		model.is_uneven = !strcmp(sample->name, "off-cpu") ||
				  !strcmp(sample->name, "wall");
		model.is_time |= model.is_uneven;
	}
	model.period = model.has_clock &&
				       reading->settings.writer == JFR_BY_US &&
				       model.has_waits ?
			       reading->settings.wall_interval :
			       sample->weight / sample->count;
	event = builder_event(&reading->builder,
			      sample->name ?: measures[sample->measure].name,
			      model);
	event->lacks_weights |= sample->lacks_weight;
	event->is_uneven |= sample->weight != event->period * sample->count &&
			    event->has_clock;
	if (!reading->events[sample->measure])
		reading->events[sample->measure] = event;
	return event;
}

static void note_quirks(struct reading *reading,
			const struct jfr_sample *sample,
			const struct thread *thread)
{
	enum jfr_writer writer = reading->settings.writer;

	if (writer == JFR_BY_RECORDER)
		reading->builder.cure_for_cuts =
			"; record with -XX:FlightRecorderOptions=stackdepth=2048";
	if (writer == JFR_BY_RECORDER && sample->measure == JFR_ALLOCATION &&
	    g_hash_table_add(reading->allocators, (void *)thread))
		reading->first_allocations += sample->weight;
	reading->has_unscaled_objects |= writer == JFR_BY_AGENT &&
					 sample->measure == JFR_LIVE;
}

static int add_sample(struct reading *reading, struct jfr_sample *sample)
{
	static const struct lock_wait park = { .timeout = INT64_MIN,
					       .is_park = true };
	struct trace trace = { thread_of(reading, sample->thread),
			       .state = state_of(sample) };
	const struct frame *leaf =
		jfr_stacks_class(reading->stacks, sample->class);

	if (trace.state != STATE_RUNNING) {
		leaf = reading->state_frames[trace.state] ?:
			       builder_state_frame(&reading->builder,
						   trace.state);
		reading->state_frames[trace.state] = leaf;
	}
	trace.stack = jfr_stacks_get(reading->stacks, sample->stack, leaf);
	if (sample->measure == JFR_PARK &&
	    jfr_stacks_waits_for_lock(reading->stacks, trace.stack))
		sample->measure = JFR_LOCK;
	if (sample->measure == JFR_PARK)
		trace.state = STATE_SLEEPING;
	trace.event = event_of(reading, sample);
	note_quirks(reading, sample, trace.thread);
	return builder_add(&reading->builder, trace,
			   (struct sample){
				   sample->time, sample->count, sample->weight,
				   .lock = sample->is_park && sample->measure ==
								      JFR_LOCK ?
						   &park :
						   NULL });
}

static int read_events(struct reading *reading, struct jfr_chunk *chunk)
{
	struct jfr_value event;
	int status;

	while ((status = jfr_next_event(chunk, &event)) > 0) {
		struct jfr_sample sample =
			jfr_sample_of(event, &reading->settings);

		if (sample.measure == JFR_OTHER)
			jfr_unread_add(reading->unread, event);
		else if (sample.measure == JFR_LOSS)
			reading->builder.profile->samples_lost += sample.count;
		else if ((s64)sample.weight < 0)
			reading->negative++;
		else if (sample.measure < JFR_MEASURES && sample.count &&
			 add_sample(reading, &sample))
			return -1;
	}
	return status;
}

static int read_chunk(struct reading *reading, struct jfr_chunk *chunk)
{
	int status;

	if (jfr_settings_read(&reading->settings, chunk))
		return -1;
	builder_cover(&reading->builder,
		      jfr_chunk_time(chunk, jfr_chunk_span(chunk).start),
		      jfr_chunk_end_time(chunk));
	reading->stacks =
		jfr_stacks_create(&reading->builder, reading->settings.writer);
	reading->threads = g_hash_table_new(NULL, NULL);
	status = read_events(reading, chunk);
	g_hash_table_unref(reading->threads);
	jfr_stacks_destroy(reading->stacks);
	return status;
}

/* The chunks before one that cannot be opened are whole, and so are kept. */
static int read_chunks(struct reading *reading, struct input *input)
{
	struct cursor file = cursor_of(input->bytes);
	struct jfr_chunk *previous = NULL, *chunk;
	int status = 0;

	do {
		u64 left = file.left;

		if (jfr_chunk_open(&file, previous, &chunk)) {
			g_autofree char *cause = previous ? failure_take() :
							    NULL;

			if (!cause)
				return -1;
			input_warn(
				input,
				"was read only in part: its last %s bytes are LEFT OUT, as %s",
				COUNT(left), cause);
			break;
		}
		status = read_chunk(reading, chunk);
		g_clear_pointer(&previous, jfr_chunk_close);
		previous = chunk;
	} while (!status && file.left);

	if (!jfr_chunk_is_finished(previous))
		input_warn(input,
			   "is unfinished, and was read up to its last flush");
	jfr_chunk_close(previous);
	return status;
}

static void finish_events(struct reading *reading)
{
	struct profile *profile = reading->builder.profile;
	struct event *tlab = reading->events[JFR_TLAB_ALLOCATION];

	/* The two kinds of samples measure the same allocations, and so are never added up. */
	if (tlab && !reading->events[JFR_ALLOCATION])
		tlab->name[strcspn(tlab->name, "-")] = '\0';
	for (int measure = 0; !profile->event && measure < JFR_MEASURES;
	     measure++)
		profile->event = reading->events[measure];
}

static void warn_of_losses(struct reading *reading, struct input *input)
{
	u64 lost = reading->builder.profile->samples_lost;

	if (lost)
		input_warn(input, "says that its writer LOST %s sample%s",
			   COUNT(lost), PLURAL(lost));
	if (reading->negative)
		input_warn(input,
			   "has %s sample%s of negative weight, LEFT OUT here",
			   COUNT(reading->negative), PLURAL(reading->negative));
	jfr_unread_warn(reading->unread, input);
}

static void warn_of_quirks(struct reading *reading, struct input *input)
{
	const struct event *alloc = reading->events[JFR_ALLOCATION];
	u64 bytes =
		alloc ? profile_amount(reading->builder.profile, alloc, true) :
			0;

	if (reading->first_allocations > bytes / 2)
		input_warn(
			input,
			"has %s of alloc in each thread's first sample, to which Flight Recorder may have added all that the thread allocated BEFORE THE RECORDING; --from leaves those samples out",
			SHARE(reading->first_allocations, bytes));
	if (reading->has_unscaled_objects)
		input_warn(
			input,
			"gives live only the sizes of the sampled objects, so small objects weigh FAR TOO LITTLE; --samples is nearer to their share of the heap");
}

static int open_jfr(struct input *input, u32 naming)
{
	struct reading reading = { .unread = jfr_unread_create(),
				   .allocators = g_hash_table_new(NULL, NULL) };
	struct builder *builder = &reading.builder;
	int status;

	builder_init(builder, input, naming);
	builder->found |= INPUT_EVENT_NAMES;
	status = read_chunks(&reading, input);
	if (status && !builder->has_failed) {
		g_autofree char *cause = failure_take();

		failure_set(
			"cannot read %s: %s; name a whole file of JFR 2, which 'jfr summary' accepts",
			input->path, cause);
	}
	builder->profile->wall_time = builder->profile->start_time;
	finish_events(&reading);
	warn_of_losses(&reading, input);
	warn_of_quirks(&reading, input);
	g_hash_table_unref(reading.allocators);
	jfr_settings_exit(&reading.settings);
	g_hash_table_unref(reading.unread);
	return builder_finish(builder, status);
}

const struct input_format input_jfr = {
	.name = "a JFR file",
	.size_max = 4ULL << 30,
	.has_tiers_and_lines = true,
	.has_tasks = true,
	.has_events = true,
	.recognize = recognize_jfr,
	.open = open_jfr,
};
