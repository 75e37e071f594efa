// SPDX-License-Identifier: GPL-2.0-only
/* Does for a perf.data what capture does for a source, but asks /proc nothing. */

#include <perf/event.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/pages.h"
#include "capture/recorder/recorder.h"
#include "input/perf/code.h"
#include "input/perf/features.h"
#include "input/perf/find.h"
#include "input/perf/import.h"
#include "journal/record.h"
#include "process/mapped-file.h"
#include "source/counters.h"
#include "source/perf/translate.h"
#include "symbols/kernel.h"

#define FRAMES_DEFAULT 127
#define PERIOD_DEFAULT (NSEC_PER_SEC / 4000)

struct import {
	struct perf_file file;
	struct recorder recorder;
	GHashTable *binaries; /* image numbers, by inode, build id and path */
	GArray *tags; /* by event */
	struct imported_code code;
	const struct perf_event_header *event; /* the record being translated */
	bool is_this_kernel;
	bool lacks_kernel;
	u64 kernel_samples;
	u64 lost_records; /* from the rings' PERF_RECORD_LOST */
	u64 lost_samples; /* as perf counted at the end, if it did */
};

bool perf_has_magic(GBytes *bytes)
{
	size_t size;
	const char *data = g_bytes_get_data(bytes, &size);

	return size >= strlen(PERF_MAGIC) &&
	       (!memcmp(data, PERF_MAGIC, strlen(PERF_MAGIC)) ||
		!memcmp(data, PERF_MAGIC_SWAPPED, strlen(PERF_MAGIC)));
}

static u32 identify(void *context, struct process *process,
		    const struct journal_mmap *map)
{
	struct import *import = context;
	const struct perf_record_mmap2 *event = (const void *)import->event;
	const struct journal_build_id *id =
		g_hash_table_lookup(import->file.build_ids, map->path);
	struct journal_build_id own = { .size = MIN(event->build_id_size,
						    sizeof(own.id)) };
	g_autofree char *key = NULL;
	u32 image;

	if (!strcmp(map->path, "[vdso]") && import->is_this_kernel)
		return images_identify(import->recorder.images, NULL, map);
	if (!path_is_file(map->path))
		return JOURNAL_IMAGE_NONE;
	if (event->header.type == PERF_RECORD_MMAP2 &&
	    event->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		memcpy(own.id, event->build_id, own.size);
		id = &own;
	}

	key = g_strdup_printf("%llx:%x:%s", map->inode, id ? *(u32 *)id->id : 0,
			      map->path);
	image = GPOINTER_TO_UINT(g_hash_table_lookup(import->binaries, key));
	if (!image) {
		image = images_add(import->recorder.images,
				   find_binary(map->path, id, map->inode),
				   map->path, id);
		g_hash_table_insert(import->binaries, g_steal_pointer(&key),
				    GUINT_TO_POINTER(image));
	}
	return image;
}

static int follow_code_file(void *context, struct process *process,
			    const struct journal_mmap *map)
{
	imported_code_add_dump(&((struct import *)context)->code, map);
	return -1;
}

static void watch_for_code(void *context, struct process *process,
			   const struct journal_mmap *map)
{
	imported_code_add_map(&((struct import *)context)->code, map->pid,
			      map->record.time, "/tmp");
}

static const struct recorder_ops recorder_ops = {
	.follow_code_file = follow_code_file,
	.identify = identify,
	.watch_for_code = watch_for_code,
};

/* A module is "[name]", or the path of its file. */
static void write_kernel_text(struct import *import,
			      const struct journal_mmap *map)
{
	g_autofree char *name = g_path_get_basename(map->path);
	char *module = name + (*name == '[');

	if (g_str_has_prefix(map->path, PERF_KERNEL_NAME)) {
		char *kallsyms = import->lacks_kernel ?
					 find_kallsyms(&import->file) :
					 NULL;

		import->lacks_kernel &= !kallsyms;
		if (kallsyms)
			images_set_kernel(import->recorder.images,
					  kernel_symbols_of_another(
						  kallsyms,
						  g_str_has_suffix(map->path,
								   "]_text") ?
							  map->offset :
							  0));
		*module = '\0';
	}
	module[strcspn(module, "].")] = '\0';
	kernel_write_text(import->recorder.journal,
			  g_strdelimit(module, "-", '_'), map->start, map->size,
			  map->record.time);
}

static void write_sample(struct import *import,
			 struct jitprof_sample_record *sample)
{
	sample->tag = g_array_index(import->tags, u32, sample->tag);
	import->kernel_samples += !!sample->nr_kernel;
	recorder_write_sample(&import->recorder,
			      processes_get(&import->recorder.processes,
					    sample->pid),
			      sample);
}

/* perf synthesizes a fork for each task that is already running. Such a fork copies no code. */
static bool is_made_up_birth(const struct import *import,
			     const struct journal_fork *fork)
{
	return fork->record.type == JOURNAL_FORK &&
	       fork->pid != fork->parent_pid &&
	       import->event->misc & PERF_RECORD_MISC_FORK_EXEC;
}

static void write_record(void *context, struct jitprof_record *record)
{
	struct import *import = context;
	bool of_kernel =
		(import->event->misc & PERF_RECORD_MISC_CPUMODE_MASK) ==
		PERF_RECORD_MISC_KERNEL;

	record->time = MAX(record->time, import->code.start_time);
	if (record->type == JOURNAL_SWITCH ||
	    is_made_up_birth(import, (void *)record))
		return;
	if (record->type == JOURNAL_MMAP && of_kernel) {
		write_kernel_text(import, (void *)record);
		return;
	}
	if (record->type == JITPROF_RECORD_SAMPLE) {
		write_sample(import, (void *)record);
		return;
	}

	if (record->type == JOURNAL_MMAP)
		recorder_find_file(&import->recorder, (void *)record);
	recorder_write_event(&import->recorder, record);
}

static void read_records(struct import *import)
{
	const GArray *records = import->file.records;

	for (guint i = 0; i < records->len; i++) {
		const union perf_event *event = (const void *)perf_file_record(
			&import->file,
			g_array_index(records, struct perf_record_ref, i)
				.record);
		struct perf_fields fields;

		pages_look_ahead(event);
		import->event = &event->header;
		perf_fields_read(&import->file.layout, import->event, &fields);
		/* The interrupt's link register is read correctly only in jitprof's own events. */
		fields.link = 0;
		if (event->header.type == PERF_RECORD_LOST)
			import->lost_records += event->lost.lost;
		else if (event->header.type == PERF_RECORD_LOST_SAMPLES)
			import->lost_samples += event->lost_samples.lost;
		else
			perf_translate(import->event, &fields, write_record,
				       import);
	}
}

/* Records that perf synthesized have no time, and so are sorted first. */
static void find_times(const GArray *records, u64 *start, u64 *end)
{
	const struct perf_record_ref *refs = (const void *)records->data;
	guint first = 0;

	while (first < records->len && !refs[first].time)
		first++;
	*start = first < records->len ? refs[first].time - 1 : 0;
	*end = first < records->len ? refs[records->len - 1].time : 0;
}

/*
 * perf records the wall time only if it was told which clock to use. Otherwise the file's
 * modification time is taken as the end of the recording.
 */
static u64 wall_time_of(const struct perf_file *file, u64 start, u64 end)
{
	struct cursor feature = file->features[PERF_FEATURE_CLOCK_DATA];
	struct perf_clock_data clock;
	struct stat st;

	if (feature.left && cursor_read(&feature, &clock, sizeof(clock)))
		return clock.wall_time + start - clock.clock_time;
	return (stat(file->name, &st) ? clock_ns(CLOCK_REALTIME) :
					st.st_mtime * NSEC_PER_SEC) -
	       (end - start);
}

static u32 start_flags(const struct perf_file *file)
{
	struct cursor arch = file->features[PERF_FEATURE_ARCH];
	bool is_arm64 = cursor_take(&arch, sizeof(u32)) &&
			!g_strcmp0(cursor_string(&arch), "aarch64");

	return JOURNAL_START_IMPORTED | (is_arm64 ? JOURNAL_START_ARM64 : 0) |
	       (file->whole_machine ? JOURNAL_START_MACHINE : 0);
}

/* Writes two readings, from which naming converts the CPU's counter to perf's own clock. */
static void write_counter_rate(struct import *import)
{
	struct cursor rest = import->file.time_conversion;
	u64 shift_mult_zero[3];

	if (import->code.is_monotonic || !rest.left ||
	    !cursor_read(&rest, shift_mult_zero, sizeof(shift_mult_zero)) ||
	    shift_mult_zero[0] >= 64 || !shift_mult_zero[1])
		return;
	for (u64 time = import->code.start_time, i = 0; i < 2;
	     i++, time += 1000 * NSEC_PER_SEC) {
		struct journal_counter counter = {
			RECORD_HEAD(counter, JOURNAL_COUNTER, time),
			((unsigned __int128)(time - shift_mult_zero[2])
			 << shift_mult_zero[0]) /
				shift_mult_zero[1],
		};

		journal_append(import->recorder.journal, &counter.record);
	}
}

static void begin_journal(struct import *import, u64 end_time)
{
	const struct perf_event_attr *attr =
		(const void *)import->file.layout.attrs->data;
	const struct journal_build_id *kernel =
		g_hash_table_lookup(import->file.build_ids, PERF_KERNEL_NAME);
	g_autofree char *trace_page = NULL;
	g_autoptr(GArray) counters =
		perf_file_counters(&import->file, import->tags, &trace_page);
	const struct counter *first = (const void *)counters->data;
	u64 time = import->code.start_time;
	struct journal_start start = {
		.record = RECORD_HEAD(start, JOURNAL_START, time),
		.wall_time = wall_time_of(&import->file, time, end_time),
		.period = counters->len && first->kind == JOURNAL_EVENT_CLOCK ?
				  first->period :
				  PERIOD_DEFAULT,
		.source = JOURNAL_SOURCE_PERF,
		.flags = start_flags(&import->file),
		.max_frames = attr->sample_max_stack ?: FRAMES_DEFAULT,
	};

	import->code.is_monotonic = attr->use_clockid &&
				    attr->clockid == CLOCK_MONOTONIC;
	journal_append(import->recorder.journal, &start.record);
	counters_write(counters, trace_page ?: "", time,
		       import->recorder.journal);
	write_counter_rate(import);
	if (kernel) {
		struct journal_build_id id = *kernel;

		id.record = (struct jitprof_record)RECORD_HEAD(id,
							       JOURNAL_BUILD_ID,
							       time);
		id.image = JOURNAL_IMAGE_KERNEL;
		journal_append(import->recorder.journal, &id.record);
	}
}

static void end_journal(struct import *import, u64 time)
{
	struct jitprof_lost_record lost = {
		RECORD_HEAD(lost, JITPROF_RECORD_SAMPLES_LOST, time),
		MAX(import->lost_records, import->lost_samples),
	};
	struct journal_end end = { RECORD_HEAD(end, JOURNAL_END, time) };
	GPtrArray *warnings = import->code.warnings;

	journal_append(import->recorder.journal, &lost.record);
	journal_append(import->recorder.journal, &end.record);
	if (lost.count)
		g_ptr_array_add(
			warnings,
			g_strdup_printf(
				"perf lost %llu records. Record with a lower -F, or a larger -m.",
				lost.count));
	if (import->file.is_cut)
		g_ptr_array_add(
			warnings,
			g_strdup_printf(
				"%s is cut short, and was read up to there. Let perf end by itself, or with Ctrl-C.",
				import->file.name));
	if (import->kernel_samples && import->lacks_kernel)
		g_ptr_array_add(
			warnings,
			g_strdup(
				"the kernel's frames are UNNAMED, as its symbols are hidden or the recorded kernel is not the running one. Convert as root on the recorded machine, or bring its symbols with 'perf archive'."));
}

static int make_journal(struct import *import, size_t likely_size,
			struct journal *ret)
{
	GHashTable *mapped_files;
	u64 end_time;
	int err;

	recorder_init(&import->recorder, &recorder_ops, import);
	import->recorder.journal = journal_memory_create(likely_size);
	import->is_this_kernel = is_from_this_kernel(&import->file);
	import->lacks_kernel = true;
	import->code.journal = import->recorder.journal;

	imported_code_init(&import->code);

	find_times(import->file.records, &import->code.start_time, &end_time);
	begin_journal(import, end_time);
	read_records(import);
	images_finish(import->recorder.images, import->recorder.journal,
		      end_time);
	end_journal(import, end_time);

	mapped_files = imported_code_finish(&import->code);
	recorder_exit(&import->recorder);
	err = journal_open_bytes(ret,
				 journal_memory_close(import->recorder.journal),
				 import->file.name);
	if (err)
		g_hash_table_unref(mapped_files);
	else
		ret->mapped_files = mapped_files;
	return err;
}

int perf_import(GBytes *bytes, const char *name, GPtrArray *warnings,
		struct journal *ret)
{
	g_autoptr(GHashTable) binaries =
		g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	g_autoptr(GArray) tags = g_array_new(FALSE, FALSE, sizeof(u32));
	struct import import = { .binaries = binaries,
				 .tags = tags,
				 .code = { &import.file,
					   .warnings = warnings } };
	int err;

	proc_raise_file_limit();
	err = perf_file_open(&import.file, bytes, name) ?:
		      make_journal(&import, g_bytes_get_size(bytes), ret);
	perf_file_close(&import.file);
	return err;
}
