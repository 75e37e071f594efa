// SPDX-License-Identifier: GPL-2.0-only

#include <perf/event.h>
#include <unistd.h>

#include "base/bytes.h"
#include "base/error.h"
#include "base/infile.h"
#include "base/pages.h"
#include "base/search.h"
#include "base/sort.h"
#include "input/perf/compressed.h"
#include "input/perf/features.h"
#include "input/perf/file.h"
#include "journal/format.h"
#include "unwind/frame.h"

#define EVENTS_MAX 4096
/* More than the fixed part of any record that we read. */
#define ZEROS_AFTER 128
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
	deferred_chains_join(&file->deferred, ret);
	return record;
}

static int add_event(struct perf_file *file, struct cursor bytes,
		     struct cursor ids)
{
	struct perf_event_attr attr = { 0 };
	u64 id;

	cursor_read(&bytes, &attr, MIN(bytes.left, sizeof(attr)));
	file->has_stack_copies |= attr.sample_type & PERF_SAMPLE_STACK_USER;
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

static void add_build_id(struct perf_file *file, const char *path,
			 const u8 *bytes, size_t size)
{
	struct journal_build_id id = { .size = MIN(size, sizeof(id.id)) };

	memcpy(id.id, bytes, id.size);
	g_hash_table_insert(file->build_ids, g_strdup(path),
			    g_memdup2(&id, sizeof(id)));
}

static void read_build_id(struct perf_file *file,
			  const struct perf_record_header_build_id *record)
{
	add_build_id(file, record->filename, record->data,
		     record->header.misc & PERF_BUILD_ID_HAS_SIZE ?
			     record->size :
			     sizeof(record->data));
}

/* Newer versions of perf have no table of build ids, and give each id with its mapping. */
static void read_kernels_id(struct perf_file *file,
			    const struct perf_record_mmap2 *map)
{
	if (map->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID &&
	    map->build_id_size &&
	    g_str_has_prefix(map->filename, PERF_KERNEL_NAME))
		add_build_id(file, PERF_KERNEL_NAME, map->build_id,
			     map->build_id_size);
}

/* The index has an entry for each event on each ring. */
static void count_rings(struct perf_file *file, struct cursor body)
{
	struct id_index_entry entry;
	u64 count = 0;

	cursor_read(&body, &count, sizeof(count));
	while (count-- && cursor_read(&body, &entry, sizeof(entry)))
		file->rings = MAX(file->rings, entry.idx + 1);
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
 * @rest. The contents of compressed records go to @pieces.
 */
static int read_own_record(struct perf_file *file,
			   const union perf_event *event, struct cursor body,
			   struct cursor *rest, GArray *pieces)
{
	u64 feature, size;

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
		read_build_id(file, &event->build_id);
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
	case PERF_RECORD_ID_INDEX:
		count_rings(file, body);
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
	case PERF_TYPE_COMPRESSED_2:
		if (!cursor_read(&body, &size, sizeof(size)) ||
		    size > body.left)
			return fail_damaged(file, "compressed data");
		body.left = size;
		__attribute__((fallthrough));
	case PERF_RECORD_COMPRESSED:
		g_array_append_val(pieces, body);
		return 0;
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

static int read_plain_records(struct perf_file *file, struct cursor rest,
			      GArray *pieces)
{
	guint likely = MIN(rest.left / LIKELY_SIZE, 1U << 24);
	const u8 *start;

	if (!file->records->len && !file->has_stack_copies)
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
					    &rest, pieces))
				return -1;
			continue;
		}
		if (!file->layout.attrs->len)
			return fail_damaged(file, "events");
		if (record->type == PERF_TYPE_DEFERRED_CHAIN)
			deferred_chains_add(&file->deferred, body);
		else if (record->type == PERF_RECORD_MMAP2)
			read_kernels_id(file, (const void *)record);
		if (!perf_fields_read(&file->layout, record, &fields) &&
		    record->type == PERF_RECORD_SAMPLE)
			return fail_damaged(file, "samples");
		g_array_append_vals(file->records,
				    &(struct perf_record_ref){ fields.time,
							       start },
				    1);
	}
	file->is_cut |= rest.left > 0;
	return 0;
}

/* @file takes over @bytes. */
static struct cursor add_part(struct perf_file *file, GBytes *bytes)
{
	g_ptr_array_add(file->parts, bytes);
	return cursor_of(bytes);
}

static int read_records(struct perf_file *file, struct cursor rest)
{
	g_autoptr(GArray) pieces =
		g_array_new(FALSE, FALSE, sizeof(struct cursor));
	struct perf_unpacked unpacked;

	if (read_plain_records(file, rest, pieces))
		return -1;
	if (!pieces->len)
		return 0;
	unpacked = perf_unpack(pieces, PERF_UNPACKED_MAX - file->unpacked);
	if (!unpacked.bytes)
		return fail(
			"%s unpacks to over 4 GiB, the limit for compressed data; record without -z, or for a shorter time",
			file->name);
	rest = add_part(file, unpacked.bytes);
	file->unpacked += rest.left;
	g_array_set_size(pieces, 0);
	if (!unpacked.is_damaged && read_plain_records(file, rest, pieces))
		return -1;
	return unpacked.is_damaged || pieces->len ?
		       fail_damaged(file, "compressed data") :
		       0;
}

/* 'perf record --threads' writes each ring's records to a file of its own, beside the file 'data'. */
static int read_further_files(struct perf_file *file)
{
	g_autofree char *dir = g_path_get_dirname(file->name);
	u64 count = 0;

	for (; strcmp(file->name, "-") != 0; count++) {
		g_autofree char *path =
			g_strdup_printf("%s/data.%llu", dir, count);
		GBytes *bytes;

		if (access(path, F_OK))
			break;
		bytes = infile_read(path);
		if (!bytes || read_records(file, add_part(file, bytes)))
			return -1;
	}
	if (!count || count < file->rings)
		return fail(
			"%s is from 'perf record --threads', and its file data.%llu is missing; name the whole directory, as perf wrote it",
			file->name, count);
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
		read_build_id(file,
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
	if (read_events(file, all, &header))
		return -1;

	if (header.data.size && section_of(all, header.data, &records)) {
		read_features(file, all, &header);
	} else {
		file->is_cut = true;
		if (!cursor_take(&all, header.data.offset))
			return fail_damaged(file, "header");
		records = all;
	}
	if (read_records(file, records))
		return -1;
	return header.features[0] & 1ULL << PERF_FEATURE_DIR_FORMAT ?
		       read_further_files(file) :
		       0;
}

/* A copy of a stack is unwound with the code for our own processor, and needs all general registers. */
static int check_stack_copies(const struct perf_file *file)
{
	g_autofree char *arch = perf_feature_string(file, PERF_FEATURE_ARCH);
	const struct perf_event_attr *attrs =
		(const void *)file->layout.attrs->data;

	if (file->has_stack_copies && arch &&
	    strcmp(arch, UNWIND_MACHINE == EM_X86_64 ? "x86_64" : "aarch64") !=
		    0)
		return refuse(file,
			      "copies of stacks from another kind of processor",
			      "convert it on a machine of that kind");
	for (guint i = 0; i < file->layout.attrs->len; i++) {
		u64 type = attrs[i].sample_type;

		if (!(type & PERF_SAMPLE_STACK_USER))
			continue;
		if (!(type & PERF_SAMPLE_REGS_USER) ||
		    ~attrs[i].sample_regs_user & UNWIND_PERF_REGS)
			return refuse(
				file,
				"copies of stacks with only some of the registers",
				"record without --user-regs");
		if (type & PERF_SAMPLE_BRANCH_STACK)
			return refuse(
				file,
				"copies of stacks together with branch records",
				"record without -b and -j");
	}
	return 0;
}

int perf_file_open(struct perf_file *file, GBytes *bytes, const char *name)
{
	struct perf_file_header header;
	struct cursor all, rest;

	*file = (struct perf_file){
		.name = name,
		.parts = g_ptr_array_new_with_free_func(
			(GDestroyNotify)g_bytes_unref),
		.records = g_array_new(FALSE, FALSE,
				       sizeof(struct perf_record_ref)),
		.build_ids = g_hash_table_new_full(g_str_hash, g_str_equal,
						   g_free, g_free),
		.buffer = g_malloc(UINT16_MAX + ZEROS_AFTER),
	};
	perf_layout_init(&file->layout);
	deferred_chains_init(&file->deferred);
	all = add_part(file, g_bytes_ref(bytes));
	rest = all;

	if (!cursor_read(&rest, &header, PERF_PIPE_HEADER_SIZE))
		return fail_damaged(file, "header");
	if (memcmp(header.magic, PERF_MAGIC, sizeof(header.magic)) != 0)
		return refuse(file, "a recording in the other byte order",
			      "convert it on a machine of that byte order");
	if (header.size == PERF_PIPE_HEADER_SIZE ? read_records(file, rest) :
						   read_file(file, all))
		return -1;
	if (!file->layout.attrs->len)
		return fail_damaged(file, "events");
	sort_array(file->records, compare_times);
	find_times(file);
	return check_stack_copies(file);
}

void perf_file_close(struct perf_file *file)
{
	perf_layout_exit(&file->layout);
	g_hash_table_unref(file->build_ids);
	g_array_unref(file->records);
	g_free(file->buffer);
	deferred_chains_exit(&file->deferred);
	g_ptr_array_unref(file->parts);
}
