// SPDX-License-Identifier: GPL-2.0-only
/* A feature that is damaged counts as absent. */

#include <sys/stat.h>

#include "base/clock.h"
#include "input/perf/features.h"
#include "source/event-names.h"
#include "source/tracepoints.h"

/* Reads a text that follows its length, which has @size_size bytes. Free it with g_free(). */
static char *take_text(struct cursor *rest, size_t size_size)
{
	const char *text = NULL;
	u64 size = 0;

	if (rest->pos && cursor_read(rest, &size, size_size))
		text = cursor_take(rest, size);
	if (!text)
		rest->left = 0;
	return text ? g_strndup(text, size) : NULL;
}

static u32 take_count(struct cursor *rest)
{
	u32 count = 0;

	cursor_read(rest, &count, sizeof(count));
	return count;
}

char *perf_feature_string(const struct perf_file *file,
			  enum perf_feature feature)
{
	struct cursor rest = file->features[feature];

	return take_text(&rest, sizeof(u32));
}

/*
 * perf records the wall time only if it was told which clock to use. Otherwise the file's
 * modification time is taken as the end of the recording.
 */
u64 perf_wall_time(const struct perf_file *file)
{
	struct cursor feature = file->features[PERF_FEATURE_CLOCK_DATA];
	struct perf_clock_data clock;
	struct stat st;

	if (feature.left && cursor_read(&feature, &clock, sizeof(clock)))
		return clock.wall_time + file->start_time - clock.clock_time;
	return (stat(file->name, &st) ? clock_ns(CLOCK_REALTIME) :
					timespec_ns(&st.st_mtim)) -
	       (file->end_time - file->start_time);
}

/* Returns the events' names, in the order of the events. */
static GPtrArray *read_names(struct cursor rest)
{
	GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
	u32 count = take_count(&rest), attr_size = take_count(&rest);

	while (names->len < count && rest.left &&
	       cursor_take(&rest, attr_size)) {
		u32 ids = take_count(&rest);

		g_ptr_array_add(names, take_text(&rest, sizeof(u32)));
		cursor_take(&rest, (u64)ids * sizeof(u64));
	}
	return names;
}

static void read_system(struct cursor *rest, GHashTable *formats)
{
	for (u32 left = take_count(rest); left && rest->left; left--) {
		char *format = take_text(rest, sizeof(u64));

		if (format)
			g_hash_table_insert(formats,
					    GSIZE_TO_POINTER(
						    tracepoint_id(format)),
					    format);
	}
}

/* Fills @formats by id, and returns header_page. output/perf/header.c has the layout. */
static char *read_formats(struct cursor rest, GHashTable *formats)
{
	char *page;

	if (!rest.left || !cursor_string(&rest) || !cursor_take(&rest, 6) ||
	    !cursor_string(&rest))
		return NULL;
	page = take_text(&rest, sizeof(u64));
	cursor_string(&rest);
	g_free(take_text(&rest, sizeof(u64)));
	read_system(&rest, formats);
	for (u32 left = take_count(&rest); left && cursor_string(&rest); left--)
		read_system(&rest, formats);
	return page;
}

static struct counter counter_of(const struct perf_event_attr *attr,
				 const char *name, GHashTable *formats)
{
	struct counter counter = {
		.name = name && *name ?
				g_strdelimit(g_strdup(name), "\n", ' ') :
				event_name_of(attr->type, attr->config),
		.kind = JOURNAL_EVENT_COUNT,
		.type = attr->type,
		.config = attr->config,
		.period = attr->freq ? 1 : attr->sample_period,
	};

	if (attr->type == PERF_TYPE_SOFTWARE &&
	    attr->config <= PERF_COUNT_SW_TASK_CLOCK) {
		counter.kind = JOURNAL_EVENT_CLOCK;
		if (attr->freq)
			counter.period =
				NSEC_PER_SEC / MAX(attr->sample_freq, 1);
	}
	if (attr->type == PERF_TYPE_TRACEPOINT)
		counter.format = g_strdup(
			g_hash_table_lookup(formats,
					    GSIZE_TO_POINTER(attr->config)));
	return counter;
}

GArray *perf_file_counters(const struct perf_file *file, GArray *tags,
			   char **trace_page)
{
	g_autoptr(GHashTable) formats =
		g_hash_table_new_full(NULL, NULL, NULL, g_free);
	g_autoptr(GPtrArray) names =
		read_names(file->features[PERF_FEATURE_EVENT_DESC]);
	GArray *counters = counters_create();

	*trace_page = read_formats(file->features[PERF_FEATURE_TRACING_DATA],
				   formats);
	for (guint i = 0; i < file->layout.attrs->len; i++) {
		const struct perf_event_attr *attr =
			&g_array_index(file->layout.attrs,
				       struct perf_event_attr, i);
		bool is_dummy = attr->type == PERF_TYPE_SOFTWARE &&
				attr->config == PERF_COUNT_SW_DUMMY;
		u32 tag = is_dummy ? UINT32_MAX : counters->len;
		struct counter counter;

		g_array_append_val(tags, tag);
		if (is_dummy)
			continue;
		counter = counter_of(attr,
				     i < names->len ? names->pdata[i] : NULL,
				     formats);
		g_array_append_val(counters, counter);
	}
	return counters;
}
