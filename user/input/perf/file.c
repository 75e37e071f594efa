// SPDX-License-Identifier: GPL-2.0-only

#include <perf/event.h>

#include "base/error.h"
#include "base/pages.h"
#include "base/search.h"
#include "base/sort.h"
#include "input/perf/file.h"
#include "journal/format.h"

#define EVENTS_MAX 4096
/* More than the fixed part of any record that we read. */
#define ZEROS_AFTER 128
#define RECORD_COMPRESSED_2 83
#define LIKELY_SIZE 128

static int fail_damaged(const struct perf_file *file, const char *what)
{
	return fail("%s is damaged in its %s; copy it again, or record again",
		    file->name, what);
}

static int refuse(const struct perf_file *file, const char *what,
		  const char *cure)
{
	return fail("%s holds %s, which is not supported; %s", file->name, what,
		    cure);
}

static int refuse_compressed(const struct perf_file *file)
{
	return refuse(file, "compressed data", "record without -z");
}

static int refuse_counts(const struct perf_file *file)
{
	return refuse(file, "the counts of 'perf stat record'",
		      "name what 'perf record' wrote");
}

const struct perf_event_header *perf_file_record(struct perf_file *file,
						 const u8 *record)
{
	struct perf_event_header header;

	memcpy(&header, record, sizeof(header));
	if (header.type == PERF_RECORD_SAMPLE && !((uintptr_t)record % 8))
		return (const void *)record;
	memcpy(file->buffer, record, header.size);
	memset((u8 *)file->buffer + header.size, 0, ZEROS_AFTER);
	return (const void *)file->buffer;
}

const struct perf_event_header *perf_file_read(struct perf_file *file,
					       guint index,
					       struct perf_fields *ret)
{
	const u8 *start =
		g_array_index(file->records, struct perf_record_ref, index)
			.record;
	const struct perf_event_header *record = perf_file_record(file, start);

	pages_look_ahead(start);
	perf_fields_read(&file->layout, record, ret);
	ret->time = MAX(ret->time, file->start_time);
	/* The interrupt's link register is read correctly only in jitprof's own events. */
	ret->link = 0;
	return record;
}

static int add_event(struct perf_file *file, struct cursor bytes,
		     struct cursor ids)
{
	struct perf_event_attr attr = { 0 };
	u64 id;

	cursor_read(&bytes, &attr, MIN(bytes.left, sizeof(attr)));
	if (attr.sample_type & PERF_SAMPLE_STACK_USER)
		return refuse(file, "copies of stacks, from --call-graph dwarf",
			      "record with -g");
	if (attr.sample_type & PERF_SAMPLE_BRANCH_STACK &&
	    attr.branch_sample_type & PERF_SAMPLE_BRANCH_CALL_STACK)
		return refuse(file, "stacks from --call-graph lbr",
			      "record with -g");
	if (attr.sample_type & PERF_SAMPLE_READ)
		return refuse(file, "the values of counters in its samples",
			      "record without :S");
	if (attr.sample_period && !(attr.sample_type & PERF_SAMPLE_TIME))
		return refuse(file, "samples without times", "record with -T");
	if (file->layout.attrs->len == EVENTS_MAX)
		return refuse(file, "over " G_STRINGIFY(EVENTS_MAX) " events",
			      "record fewer");

	/* The cgroup field comes after fields that are not parsed, so it is ignored. */
	attr.sample_type &= ~(u64)PERF_SAMPLE_CGROUP;
	while (cursor_read(&ids, &id, sizeof(id)))
		perf_layout_add_id(&file->layout, id, file->layout.attrs->len);
	g_array_append_val(file->layout.attrs, attr);
	return 0;
}

static int add_piped_event(struct perf_file *file, struct cursor body)
{
	struct cursor head = body, attr = body;
	u32 type_and_size[2];

	if (!cursor_read(&head, type_and_size, sizeof(type_and_size)) ||
	    !cursor_take(&body, type_and_size[1]))
		return fail_damaged(file, "events");
	attr.left = type_and_size[1];
	return add_event(file, attr, body);
}

static void add_build_id(struct perf_file *file,
			 const struct perf_record_header_build_id *record)
{
	struct journal_build_id id = { .size = sizeof(id.id) };

	if (record->header.misc & PERF_BUILD_ID_HAS_SIZE)
		id.size = MIN(record->size, id.size);
	memcpy(id.id, record->data, id.size);
	g_hash_table_insert(file->build_ids, g_strdup(record->filename),
			    g_memdup2(&id, sizeof(id)));
}

/* Returns the start of the next record, or NULL at the end or if the record is broken. */
static const u8 *take_record(struct cursor *records)
{
	struct cursor peek = *records;
	struct perf_event_header header;

	if (!cursor_read(&peek, &header, sizeof(header)) ||
	    header.size < sizeof(header))
		return NULL;
	return cursor_take(records, header.size);
}

/*
 * Reads a record that the perf tool, and not the kernel, wrote. Some are followed by more bytes, in
 * @rest.
 */
static int read_own_record(struct perf_file *file,
			   const union perf_event *event, struct cursor body,
			   struct cursor *rest)
{
	u64 feature;

	switch (event->header.type) {
	case PERF_RECORD_HEADER_ATTR:
		return add_piped_event(file, body);
	case PERF_RECORD_HEADER_TRACING_DATA:
		file->features[PERF_FEATURE_TRACING_DATA] =
			(struct cursor){ rest->pos, event->tracing_data.size };
		return cursor_take(rest, event->tracing_data.size) ?
			       0 :
			       fail_damaged(file, "tracepoints");
	case PERF_RECORD_HEADER_BUILD_ID:
		add_build_id(file, &event->build_id);
		return 0;
	case PERF_RECORD_HEADER_FEATURE:
		if (cursor_read(&body, &feature, sizeof(feature)) &&
		    feature < PERF_FEATURES)
			file->features[feature] = body;
		return 0;
	case PERF_RECORD_THREAD_MAP:
		file->whole_machine = event->thread_map.nr == 1 &&
				      (u32)event->thread_map.entries->pid ==
					      UINT32_MAX;
		return 0;
	case PERF_RECORD_TIME_CONV:
		file->time_conversion = body;
		return 0;
	case PERF_RECORD_AUXTRACE_INFO:
	case PERF_RECORD_AUXTRACE:
		return refuse(
			file, "a hardware trace",
			"make samples of it with 'perf inject --itrace --strip'");
	case PERF_RECORD_STAT_CONFIG:
		return refuse_counts(file);
	case PERF_RECORD_COMPRESSED:
	case RECORD_COMPRESSED_2:
		return refuse_compressed(file);
	default:
		return 0;
	}
}

static int compare_times(const void *a, const void *b)
{
	return COMPARE(((const struct perf_record_ref *)a)->time,
		       ((const struct perf_record_ref *)b)->time);
}

/* Records that perf synthesized have no time, and so are sorted first. */
static void find_times(struct perf_file *file)
{
	const struct perf_event_attr *attr =
		(const void *)file->layout.attrs->data;
	const struct perf_record_ref *refs = (const void *)file->records->data;
	guint first = 0, count = file->records->len;

	while (first < count && !refs[first].time)
		first++;
	if (first < count) {
		file->start_time = refs[first].time - 1;
		file->end_time = refs[count - 1].time;
	}
	file->is_monotonic = attr->use_clockid &&
			     attr->clockid == CLOCK_MONOTONIC;
}

static int read_records(struct perf_file *file, struct cursor rest)
{
	guint likely = MIN(rest.left / LIKELY_SIZE, 1U << 24);
	const u8 *start;

	pages_reserve(file->records, likely);
	while ((start = take_record(&rest))) {
		const struct perf_event_header *record =
			perf_file_record(file, start);
		struct cursor body = { start + sizeof(*record),
				       record->size - sizeof(*record) };
		struct perf_fields fields;

		pages_look_ahead(start);
		if (record->type >= PERF_RECORD_USER_TYPE_START) {
			if (read_own_record(file, (const void *)record, body,
					    &rest))
				return -1;
			continue;
		}
		if (!file->layout.attrs->len)
			return fail_damaged(file, "events");
		if (!perf_fields_read(&file->layout, record, &fields) &&
		    record->type == PERF_RECORD_SAMPLE)
			return fail_damaged(file, "samples");
		g_array_append_vals(file->records,
				    &(struct perf_record_ref){ fields.time,
							       start },
				    1);
	}
	file->is_cut |= rest.left > 0;
	if (!file->layout.attrs->len)
		return fail_damaged(file, "events");
	sort_array(file->records, compare_times);
	find_times(file);
	return 0;
}

static bool section_of(struct cursor all, struct perf_section section,
		       struct cursor *ret)
{
	*ret = (struct cursor){ all.pos };
	if (section.offset > all.left ||
	    section.size > all.left - section.offset)
		return false;
	*ret = (struct cursor){ all.pos + section.offset, section.size };
	return true;
}

static int read_events(struct perf_file *file, struct cursor all,
		       const struct perf_file_header *header)
{
	struct cursor attrs, attr, ids;
	struct perf_section section;

	if (header->attr_size <= sizeof(section) ||
	    !section_of(all, header->attrs, &attrs))
		return fail_damaged(file, "header");
	attr.left = header->attr_size - sizeof(section);
	while ((attr.pos = cursor_take(&attrs, attr.left))) {
		if (!cursor_read(&attrs, &section, sizeof(section)) ||
		    !section_of(all, section, &ids))
			return fail_damaged(file, "events");
		if (add_event(file, attr, ids))
			return -1;
	}
	return 0;
}

static void read_features(struct perf_file *file, struct cursor all,
			  const struct perf_file_header *header)
{
	struct cursor sections = all, ids;
	struct perf_section section;
	const u8 *record;

	cursor_take(&sections, header->data.offset + header->data.size);
	for (int bit = 0; bit < PERF_FEATURES; bit++) {
		if (header->features[0] & 1ULL << bit)
			file->is_cut |=
				!cursor_read(&sections, &section,
					     sizeof(section)) ||
				!section_of(all, section, &file->features[bit]);
	}
	ids = file->features[PERF_FEATURE_BUILD_ID];
	while ((record = take_record(&ids)))
		add_build_id(file,
			     (const void *)perf_file_record(file, record));
}

/* If perf was killed, the header gives 0 as the size of the records. */
static int read_file(struct perf_file *file, struct cursor all)
{
	struct perf_file_header header;
	struct cursor records = all;

	if (!cursor_read(&(struct cursor){ all.pos, all.left }, &header,
			 sizeof(header)))
		return fail_damaged(file, "header");
	if (header.features[0] & 1ULL << PERF_FEATURE_STAT)
		return refuse_counts(file);
	if (header.features[0] & 1ULL << PERF_FEATURE_COMPRESSED)
		return refuse_compressed(file);
	if (header.features[0] & 1ULL << PERF_FEATURE_DIR_FORMAT)
		return refuse(file, "a part of a recording by --threads",
			      "record without --threads");
	if (read_events(file, all, &header))
		return -1;

	if (header.data.size && section_of(all, header.data, &records)) {
		read_features(file, all, &header);
		return read_records(file, records);
	}
	file->is_cut = true;
	return cursor_take(&all, header.data.offset) ?
		       read_records(file, all) :
		       fail_damaged(file, "header");
}

int perf_file_open(struct perf_file *file, GBytes *bytes, const char *name)
{
	struct cursor all = { g_bytes_get_data(bytes, NULL),
			      g_bytes_get_size(bytes) },
		      rest = all;
	struct perf_file_header header;

	*file = (struct perf_file){
		.name = name,
		.bytes = g_bytes_ref(bytes),
		.records = g_array_new(FALSE, FALSE,
				       sizeof(struct perf_record_ref)),
		.build_ids = g_hash_table_new_full(g_str_hash, g_str_equal,
						   g_free, g_free),
		.buffer = g_malloc(UINT16_MAX + ZEROS_AFTER),
	};
	perf_layout_init(&file->layout);

	if (!cursor_read(&rest, &header, PERF_PIPE_HEADER_SIZE))
		return fail_damaged(file, "header");
	if (memcmp(header.magic, PERF_MAGIC, sizeof(header.magic)) != 0)
		return refuse(file, "a recording in the other byte order",
			      "convert it on a machine of that byte order");
	return header.size == PERF_PIPE_HEADER_SIZE ? read_records(file, rest) :
						      read_file(file, all);
}

void perf_file_close(struct perf_file *file)
{
	perf_layout_exit(&file->layout);
	g_hash_table_unref(file->build_ids);
	g_array_unref(file->records);
	g_free(file->buffer);
	g_bytes_unref(file->bytes);
}
