// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>

#include "format/jfr/read-samples.h"
#include "base/clock.h"
#include "base/search.h"

/* async-profiler records an interval of 0 where it has used these. */
#define AGENTS_CPU_INTERVAL (NSEC_PER_SEC / 100)
#define AGENTS_WALL_INTERVAL (NSEC_PER_SEC / 20)

/* jitprof gives this prefix to the types of the events that JFR has no type for. */
#define OWN_TYPE_PREFIX "linux."

static const struct sample_type {
	const char *name;
	enum jfr_measure measure;
	bool weighs_ticks;
	const char *weight; /* the field with that, or NULL */
	const char *class; /* the field with that, or NULL */
} types[] = {
	{ "jdk.ExecutionSample", JFR_EXECUTION },
	{ "profiler.WallClockSample", JFR_WALL },
	{ "jdk.NativeMethodSample", JFR_NATIVE },
	{ "jdk.CPUTimeSample", JFR_CPU_TIME, true, "samplingPeriod" },
	{ "jdk.ObjectAllocationSample", JFR_ALLOCATION, false, "weight",
	  "objectClass" },
	{ "jdk.ObjectAllocationInNewTLAB", JFR_TLAB_ALLOCATION, false,
	  "tlabSize", "objectClass" },
	{ "jdk.ObjectAllocationOutsideTLAB", JFR_TLAB_ALLOCATION, false,
	  "allocationSize", "objectClass" },
	{ "profiler.LiveObject", JFR_LIVE, false, "allocationSize",
	  "objectClass" },
	{ "jdk.OldObjectSample", JFR_OLD_OBJECT, false, "objectSize" },
	{ "profiler.Malloc", JFR_MALLOC, false, "size" },
	{ "jdk.JavaMonitorEnter", JFR_LOCK, true, "duration", "monitorClass" },
	{ "jdk.ThreadPark", JFR_PARK, true, "duration", "parkedClass" },
	{ "profiler.NativeLock", JFR_NATIVE_LOCK, true, "duration" },
	{ "jdk.CPUTimeSamplesLost", JFR_LOSS },
	{ "jdk.ActiveSetting", JFR_ABOUT_CHUNK },
	{ "jdk.JVMInformation", JFR_ABOUT_CHUNK },
};

/* Returns NULL in place of an empty text. */
static char *text_or_null(struct jfr_value value, const char *field)
{
	g_autofree char *text = jfr_text_in(value, field);

	return *text ? g_steal_pointer(&text) : NULL;
}

/* Returns the nanoseconds in a text such as "20 ms", or 0. */
static u64 parse_period(const char *text)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	char *unit;
	u64 period = g_ascii_strtoull(text, &unit, 10);

	unit += strspn(unit, " ");
	for (size_t i = 0; i < ARRAY_SIZE(units); i++, period *= 1000) {
		if (!strcmp(unit, units[i]))
			return period;
	}
	return 0;
}

static void replace(char **text, const char *with)
{
	g_free(*text);
	*text = g_strdup(with);
}

/* A recording can change its settings at any time, and so can a second recording beside it. */
struct period {
	u64 since;
	u64 length;
};

static void add_period(GArray **periods, struct jfr_value event,
		       const char *text)
{
	struct period period = {
		jfr_chunk_time(event.chunk, jfr_number_in(event, "startTime")),
		parse_period(text)
	};

	*periods = *periods ?: g_array_new(FALSE, FALSE, sizeof(period));
	g_array_append_val(*periods, period);
}

static int earlier_first(const void *a, const void *b)
{
	return COMPARE(((const struct period *)a)->since,
		       ((const struct period *)b)->since);
}

/* A chunk's first samples may come just before its first settings. */
static u64 period_at(const GArray *periods, u64 time)
{
	const struct period *all = periods ? (const void *)periods->data : NULL;
	size_t count = all ? COUNT_UP_TO(periods->len, i, all[i].since, time) :
			     0;

	return all ? all[MAX(count, 1) - 1].length : 0;
}

/* Of an earlier chunk's periods, only the last one still holds. */
static void keep_last_period(GArray *periods)
{
	if (periods) {
		g_array_remove_range(periods, 0, periods->len - 1);
		g_array_index(periods, struct period, 0).since = 0;
	}
}

static void forget_periods(struct jfr_settings *settings)
{
	for (size_t i = 0; i < ARRAY_SIZE(settings->periods); i++)
		g_clear_pointer(&settings->periods[i], g_array_unref);
}

static void take_setting(struct jfr_settings *settings, struct jfr_value event)
{
	const char *type =
		jfr_chunk_type_name(event.chunk, jfr_number_in(event, "id"));
	g_autofree char *name = text_or_null(event, "name");
	g_autofree char *value = text_or_null(event, "value");

	if (!name || !value)
		return;
	if (settings->writer == JFR_BY_RECORDER) {
		bool is_native = !strcmp(type, "jdk.NativeMethodSample");

		if (!strcmp(name, "period") &&
		    (is_native || !strcmp(type, "jdk.ExecutionSample")))
			add_period(&settings->periods[is_native], event, value);
	} else if (!strcmp(name, "interval")) {
		settings->cpu_interval = g_ascii_strtoull(value, NULL, 10);
	} else if (!strcmp(name, "wall")) {
		settings->wall_interval = g_ascii_strtoull(value, NULL, 10);
		settings->has_wall = true;
	} else if (!strcmp(name, "event")) {
		replace(&settings->event, value);
	} else if (!strcmp(name, "wallEvent")) {
		replace(&settings->wall_event, value);
	}
}

static void take_process(struct jfr_settings *settings, struct jfr_value event)
{
	char *command = text_or_null(event, "javaArguments");

	if (command)
		command[strcspn(command, " ")] = '\0';
	g_free(settings->program);
	settings->program = command;
	settings->pid = jfr_number_in(event, "pid");
}

/* The JDK declares all of its types in each chunk, whether or not they are switched on. */
static enum jfr_writer find_writer(const struct jfr_chunk *chunk)
{
	if (jfr_chunk_declares(chunk, "jitprof.CodeLoad"))
		return JFR_BY_US;
	return jfr_chunk_declares(chunk, "jdk.ThreadStart") ? JFR_BY_RECORDER :
							      JFR_BY_AGENT;
}

/* async-profiler can append its chunks to the JDK's, for the same process. */
static void change_writer(struct jfr_settings *settings, enum jfr_writer writer)
{
	settings->writer = writer;
	settings->cpu_interval = 0;
	forget_periods(settings);
	settings->wall_interval = 0;
	settings->has_wall = false;
	replace(&settings->event, NULL);
	replace(&settings->wall_event, NULL);
	if (writer == JFR_BY_US) {
		settings->pid = 0;
		replace(&settings->program, NULL);
	}
}

int jfr_settings_read(struct jfr_settings *settings, struct jfr_chunk *chunk)
{
	enum jfr_writer writer = find_writer(chunk);
	struct jfr_value event;
	int status;

	if (writer != settings->writer || writer == JFR_BY_US)
		change_writer(settings, writer);
	for (size_t i = 0; i < ARRAY_SIZE(settings->periods); i++)
		keep_last_period(settings->periods[i]);
	while ((status = jfr_next_event(chunk, &event)) > 0) {
		if (!strcmp(jfr_type_name(event), "jdk.ActiveSetting"))
			take_setting(settings, event);
		else if (!strcmp(jfr_type_name(event), "jdk.JVMInformation"))
			take_process(settings, event);
	}
	for (size_t i = 0; i < ARRAY_SIZE(settings->periods); i++) {
		if (settings->periods[i])
			g_array_sort(settings->periods[i], earlier_first);
	}
	jfr_chunk_rewind(chunk);
	return status;
}

void jfr_settings_exit(struct jfr_settings *settings)
{
	forget_periods(settings);
	g_free(settings->event);
	g_free(settings->wall_event);
	g_free(settings->program);
}

static void weigh_by_interval(struct jfr_sample *sample, u64 interval)
{
	if (__builtin_mul_overflow(sample->count, interval, &sample->weight))
		sample->weight = UINT64_MAX;
	sample->lacks_weight = !interval;
}

static u64 wall_interval(const struct jfr_settings *settings)
{
	if (settings->has_wall)
		return settings->wall_interval ?: AGENTS_WALL_INTERVAL;
	if (!g_strcmp0(settings->event, "wall"))
		return settings->cpu_interval ?: AGENTS_WALL_INTERVAL;
	return 0;
}

/* jitprof records how long each wait was. async-profiler counts the intervals that a thread slept through. */
static void read_wall(struct jfr_sample *sample, struct jfr_value event,
		      const struct jfr_settings *settings)
{
	sample->name = settings->wall_event;
	if (settings->writer == JFR_BY_US) {
		sample->weight = jfr_number_in(event, "timeSpan");
		return;
	}
	sample->count = (u32)jfr_number_in(event, "samples");
	weigh_by_interval(sample, wall_interval(settings));
}

/*
 * Without batching, async-profiler writes wall time as execution samples that have a state. Before
 * version 3, its samples of CPU time had a state too.
 */
static bool is_of_wall(const struct jfr_sample *sample,
		       const struct jfr_settings *settings)
{
	g_autofree char *state = NULL;

	if (settings->writer != JFR_BY_AGENT)
		return false;
	state = jfr_text(sample->state);
	return !strcmp(state, "STATE_SLEEPING") ||
	       (!strcmp(state, "STATE_RUNNABLE") && wall_interval(settings));
}

static void read_execution(struct jfr_sample *sample,
			   const struct jfr_settings *settings)
{
	static const char *const clocks[] = { "cpu", "cpu-clock", "itimer",
					      "ctimer", NULL };
	u64 interval = settings->cpu_interval ?:
			       period_at(settings->periods[0], sample->time);

	if (is_of_wall(sample, settings)) {
		sample->measure = JFR_WALL;
		interval = wall_interval(settings);
	} else if (settings->event &&
		   g_strv_contains(clocks, settings->event)) {
		interval = interval ?: AGENTS_CPU_INTERVAL;
	} else if (settings->event) {
		sample->measure = JFR_COUNTER;
		sample->name = settings->event;
	}
	weigh_by_interval(sample, interval);
}

static void read_particulars(struct jfr_sample *sample, struct jfr_value event,
			     const struct jfr_settings *settings)
{
	switch (sample->measure) {
	case JFR_EXECUTION:
		read_execution(sample, settings);
		break;
	case JFR_WALL:
		read_wall(sample, event, settings);
		break;
	case JFR_NATIVE:
		weigh_by_interval(sample, period_at(settings->periods[1],
						    sample->time));
		break;
	case JFR_COUNTER:
		sample->name = jfr_type_label(event) ?: jfr_type_name(event);
		break;
	case JFR_TLAB_ALLOCATION:
		sample->weight = sample->weight ?:
					 jfr_number_in(event, "allocationSize");
		break;
	case JFR_OLD_OBJECT:
		sample->class = jfr_field(jfr_field(event, "object"), "type");
		break;
	case JFR_PARK:
		/* Only the JDK records the parks that are no waits for locks. */
		sample->is_park = true;
		if (settings->writer != JFR_BY_RECORDER)
			sample->measure = JFR_LOCK;
		break;
	case JFR_LOSS:
		sample->count = (u32)jfr_number_in(event, "lostSamples");
		break;
	default:
		break;
	}
}

static const struct sample_type *find_type(const char *name,
					   enum jfr_writer writer)
{
	static const struct sample_type own = { "", JFR_COUNTER, false,
						"sampleWeight" };

	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		if (!strcmp(types[i].name, name))
			return &types[i];
	}
	return writer == JFR_BY_US && g_str_has_prefix(name, OWN_TYPE_PREFIX) ?
		       &own :
		       NULL;
}

struct jfr_sample jfr_sample_of(struct jfr_value event,
				const struct jfr_settings *settings)
{
	const struct sample_type *type =
		find_type(jfr_type_name(event), settings->writer);
	struct jfr_sample sample = { type ? type->measure : JFR_OTHER,
				     .count = 1 };

	if (sample.measure >= JFR_ABOUT_CHUNK)
		return sample;
	sample.time =
		jfr_chunk_time(event.chunk, jfr_number_in(event, "startTime"));
	sample.stack = jfr_field(event, "stackTrace");
	sample.thread = jfr_field(event, "sampledThread");
	if (sample.thread.type)
		sample.state = jfr_field(event, "state");
	else
		sample.thread = jfr_field(event, "eventThread");
	if (type->class)
		sample.class = jfr_field(event, type->class);
	if (type->weight) {
		struct jfr_value weight = jfr_field(event, type->weight);

		sample.lacks_weight = !weight.type;
		sample.weight = jfr_number(weight);
	}
	if (type->weighs_ticks && (s64)sample.weight > 0)
		sample.weight = jfr_chunk_duration(event.chunk, sample.weight);
	read_particulars(&sample, event, settings);
	return sample;
}

struct jfr_thread jfr_thread_of(struct jfr_value thread)
{
	return (struct jfr_thread){
		text_or_null(thread, "javaName") ?:
						   text_or_null(thread, "osName"),
		jfr_number_in(thread, "osThreadId"),
		jfr_number_in(thread, "javaThreadId"),
		jfr_number_in(thread, "virtual"),
	};
}

/* The JDK adds a hash to a hidden class's name, after a dot or a slash. */
char *jfr_signature_of(const char *name)
{
	size_t length = strlen(name), bare = length;

	if (!length || *name == '[')
		return g_strdup(name);
	while (bare && g_ascii_isdigit(name[bare - 1]))
		bare--;
	if (bare > 1 && bare < length && strchr("./", name[bare - 1]))
		length = bare - 1;
	return g_strdup_printf("L%.*s;", (int)length, name);
}
