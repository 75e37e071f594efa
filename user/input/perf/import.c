// SPDX-License-Identifier: GPL-2.0-only
/* Does for a perf.data what capture does for a source, but asks /proc nothing. */

#include <perf/event.h>

#include "base/error.h"
#include "base/text.h"
#include "capture/images/moved-text.h"
#include "capture/recorder/recorder.h"
#include "capture/stacks/unwinder.h"
#include "input/perf/code.h"
#include "input/perf/find.h"
#include "input/perf/head.h"
#include "input/perf/import.h"
#include "input/perf/samples.h"
#include "journal/record.h"
#include "process/mapped-file.h"
#include "source/perf/translate.h"
#include "symbols/kernel.h"

/* The memory of the unwind rules is trimmed after this many samples. */
#define SAMPLES_PER_BATCH 16384

struct import {
	struct imported_samples *samples;
	struct perf_file *file; /* that of @samples */
	struct recorder recorder;
	/* NULL, unless the file has copies of stacks. All of its samples then go into the journal. */
	struct unwinder *unwinder;
	GHashTable *binaries; /* image numbers, by inode, build id and path */
	struct lineages lineages;
	struct imported_code code;
	const struct perf_event_header *event; /* the record being translated */
	bool is_this_kernel;
	bool has_kernel_text;
	u64 kernel_start; /* where _text was, or 0 */
	bool needs_kernel; /* a selected sample has a frame in the kernel */
	bool has_sought_kernel;
	bool has_kernel_symbols;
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

static int find_image(void *context, const char *path,
		      const struct journal_build_id *id, u64 inode)
{
	return find_binary(((const struct import *)context)->file, path, id,
			   inode);
}

static u32 identify(void *context, struct process *process,
		    const struct journal_mmap *map)
{
	struct import *import = context;
	const struct perf_record_mmap2 *event = (const void *)import->event;
	const struct journal_build_id *id =
		g_hash_table_lookup(import->file->build_ids, map->path);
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
		id = own.size ? &own : NULL;
	}

	key = g_strdup_printf("%llx:%x:%s", map->inode, id ? *(u32 *)id->id : 0,
			      map->path);
	image = GPOINTER_TO_UINT(g_hash_table_lookup(import->binaries, key));
	if (!image) {
		image = images_add(import->recorder.images, map, id, find_image,
				   import);
		g_hash_table_insert(import->binaries, g_steal_pointer(&key),
				    GUINT_TO_POINTER(image));
	}
	return image;
}

static int follow_code_file(void *context, struct process *process,
			    const struct journal_mmap *map)
{
	struct import *import = context;
	int fd = imported_code_add_dump(&import->code, &process->view, map);

	if (fd >= 0 && import->unwinder)
		unwinder_follow_dump(import->unwinder, process, fd, false);
	return fd;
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
		if (!import->has_kernel_text &&
		    g_str_has_suffix(map->path, "]_text"))
			import->kernel_start = map->offset;
		import->has_kernel_text = true;
		*module = '\0';
	}
	module[strcspn(module, "].")] = '\0';
	kernel_write_text(import->recorder.journal,
			  g_strdelimit(module, "-", '_'), map->start, map->size,
			  map->record.time);
}

/* Starts reading the kernel's symbols, the first time that it is known where they belong. */
static void need_kernel(struct import *import)
{
	char *kallsyms;

	import->needs_kernel = true;
	if (import->has_sought_kernel || !import->has_kernel_text)
		return;
	import->has_sought_kernel = true;
	kallsyms = find_kallsyms(import->file);
	import->has_kernel_symbols = kallsyms;
	if (kallsyms)
		images_set_kernel(import->recorder.images,
				  kernel_symbols_of_another(
					  kallsyms, import->kernel_start));
}

static void write_symbols(void *context, struct jitprof_record *record)
{
	const struct jitprof_sample_record *sample = (const void *)record;
	struct import *import = context;
	struct recorder *recorder = &import->recorder;

	if (sample->nr_kernel)
		need_kernel(import);
	images_write_symbols(recorder->images, recorder->journal,
			     processes_get(&recorder->processes, sample->pid),
			     sample);
}

static void write_sample(void *context, struct jitprof_record *record)
{
	const struct jitprof_sample_record *sample = (const void *)record;
	struct import *import = context;
	struct recorder *recorder = &import->recorder;
	const struct process *process =
		processes_get(&recorder->processes, sample->pid);

	if (sample->nr_kernel)
		need_kernel(import);
	if (sample_stack(sample))
		unwinder_write_sample(import->unwinder, process, sample);
	else
		recorder_write_sample(recorder, process, sample);
}

static void note_sample(struct import *import, struct perf_fields *fields)
{
	struct lineage *lineage = lineages_get(&import->lineages, fields->pid);
	bool is_selected = imported_samples_select(import->samples, fields);

	imported_samples_count(import->samples, fields);
	lineage->is_sampled = true;
	lineage->is_selected |= is_selected;
	if (import->unwinder) {
		if (!(import->samples->count % SAMPLES_PER_BATCH))
			unwinder_catch_up(import->unwinder);
		imported_samples_translate(import->samples, import->event,
					   fields, write_sample, import);
	} else if (is_selected) {
		perf_translate(import->event, fields, write_symbols, import);
	}
}

/* perf synthesizes a fork for each task that is already running. Such a fork copies no code. */
static bool is_made_up_birth(const struct import *import,
			     const struct journal_fork *fork)
{
	return fork->record.type == JOURNAL_FORK &&
	       fork->pid != fork->parent_pid &&
	       import->event->misc & PERF_RECORD_MISC_FORK_EXEC;
}

/* Returns a record to take the place of @map, or NULL. */
static struct journal_mmap *find_file(struct recorder *recorder,
				      struct journal_mmap *map)
{
	struct journal_mmap *moved =
		moved_text_find(recorder->images,
				processes_get(&recorder->processes, map->pid),
				map, false);

	if (!moved)
		recorder_find_file(recorder, map);
	return moved;
}

static void write_record(void *context, struct jitprof_record *record)
{
	struct import *import = context;
	g_autofree struct journal_mmap *moved = NULL;
	bool of_kernel =
		(import->event->misc & PERF_RECORD_MISC_CPUMODE_MASK) ==
		PERF_RECORD_MISC_KERNEL;

	if (record->type == JOURNAL_SWITCH ||
	    is_made_up_birth(import, (void *)record))
		return;
	if (record->type == JOURNAL_MMAP && of_kernel) {
		write_kernel_text(import, (void *)record);
		return;
	}

	if (record->type == JOURNAL_MMAP)
		moved = find_file(&import->recorder, (void *)record);
	record = moved ? &moved->record : record;
	if (import->unwinder)
		unwinder_apply(import->unwinder, record);
	lineages_apply(&import->lineages, record);
	recorder_write_event(&import->recorder, record);
}

static void read_records(struct import *import)
{
	for (guint i = 0; i < import->file->records->len; i++) {
		struct perf_fields fields;
		const union perf_event *event =
			(const void *)perf_file_read(import->file, i, &fields);

		import->event = &event->header;
		if (event->header.type == PERF_RECORD_SAMPLE)
			note_sample(import, &fields);
		else if (event->header.type == PERF_RECORD_LOST)
			import->lost_records += event->lost.lost;
		else if (event->header.type == PERF_RECORD_LOST_SAMPLES)
			import->lost_samples += event->lost_samples.lost;
		else
			perf_translate(import->event, &fields, write_record,
				       import);
	}
}

/*
 * A function's label depends on its namesakes in all sampled processes, and must not depend on the
 * selection. So once any generated code may be shown, the files of all those processes are read.
 */
static void read_files(struct import *import, const struct input_needs *needs)
{
	struct recorder *recorder = &import->recorder;

	images_finish(recorder->images, recorder->journal,
		      import->file->end_time, needs->source_lines);
	if (needs->loads || lineages_select_code(&import->lineages))
		imported_code_read(&import->code, !needs->loads);
	else
		import->samples->strips_others = true;
}

static void warn_of_missing_files(const struct import *import)
{
	g_autoptr(GPtrArray) paths =
		images_list_missing(import->recorder.images);

	if (paths->len)
		g_ptr_array_add(
			import->code.warnings,
			g_strdup_printf(
				"stacks are CUT in %u recorded file%s that cannot be found here, such as %s. Convert on the recorded machine, or bring the files with 'perf archive'.",
				paths->len, PLURAL(paths->len),
				(const char *)paths->pdata[0]));
}

static void end_journal(struct import *import)
{
	u64 time = import->file->end_time;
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
	if (import->unwinder)
		warn_of_missing_files(import);
	if (import->file->is_cut)
		g_ptr_array_add(
			warnings,
			g_strdup_printf(
				"%s is cut short, and was read up to there. Let perf end by itself, or with Ctrl-C.",
				import->file->name));
	if (import->needs_kernel && !import->has_kernel_symbols)
		g_ptr_array_add(
			warnings,
			g_strdup(
				"the kernel's frames are UNNAMED, as its symbols are hidden or the recorded kernel is not the running one. Convert as root on the recorded machine, or bring its symbols with 'perf archive'."));
}

static void import_init(struct import *import, struct perf_file file,
			const struct input_needs *needs, GPtrArray *warnings)
{
	struct journal_writer *journal = journal_memory_create();
	struct imported_samples *samples =
		imported_samples_create(file,
					imported_head_write(&file, journal),
					needs);

	*import = (struct import){
		samples,
		&samples->file,
		.binaries = g_hash_table_new_full(g_str_hash, g_str_equal,
						  g_free, NULL),
		.code = { &samples->file, journal, warnings,
			  &import->lineages },
		.is_this_kernel = is_from_this_kernel(&file),
	};
	recorder_init(&import->recorder, &recorder_ops, import);
	import->recorder.journal = journal;
	import->recorder.is_imported = true;
	/* Only the selected samples are worth unwinding. */
	samples->strips_others = file.has_stack_copies;
	if (file.has_stack_copies)
		import->unwinder = unwinder_create(&import->recorder, NULL, 1);
	lineages_init(&import->lineages);
	imported_code_init(&import->code);
}

/* Frees @import, apart from what the journal @ret takes over. */
static int import_finish(struct import *import, struct journal *ret)
{
	GHashTable *mapped_files = imported_code_finish(&import->code);

	g_clear_pointer(&import->unwinder, unwinder_destroy);
	lineages_exit(&import->lineages);
	g_hash_table_unref(import->binaries);
	recorder_exit(&import->recorder);
	if (journal_open_bytes(ret,
			       journal_memory_close(import->recorder.journal),
			       import->file->name)) {
		g_hash_table_unref(mapped_files);
		imported_samples_destroy(import->samples);
		return -1;
	}
	ret->mapped_files = mapped_files;
	if (import->file->has_stack_copies)
		imported_samples_destroy(import->samples);
	else
		imported_samples_attach(import->samples, ret);
	return 0;
}

int perf_import(GBytes *bytes, const char *name,
		const struct input_needs *needs, GPtrArray *warnings,
		struct journal *ret)
{
	struct perf_file file;
	struct import import;

	proc_raise_file_limit();
	if (perf_file_open(&file, bytes, name)) {
		perf_file_close(&file);
		return -1;
	}
	import_init(&import, file, needs, warnings);
	read_records(&import);
	read_files(&import, needs);
	end_journal(&import);
	return import_finish(&import, ret);
}
