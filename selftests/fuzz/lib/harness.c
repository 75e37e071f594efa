// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/remove.h"
#include "harness.h"
#include "journal/record.h"
#include "journal/writer.h"
#include "name/listings/listings.h"
#include "output/output.h"
#include "output/recorded.h"
#include "series/prologue/prologue.h"

#define PID 7
/* JFR spells out each sample that a count stands for. */
#define SAMPLES_MAX 10000

static void split_profile(const struct output *output,
			  const struct profile *profile)
{
	g_autofree char *dir = g_dir_make_tmp("jitprof-fuzz-XXXXXX", NULL);
	g_autofree char *path = g_build_filename(dir, "parts", NULL);

	output_write(output, profile, &(struct output_options){ .split = true },
		     path);
	remove_tree(AT_FDCWD, dir);
	g_free(failure_take());
}

/* In one format, since they take much longer than the parsers. */
void show_profile(const struct profile *profile, size_t choice)
{
	const struct output *const outputs[] = {
		&output_collapsed, &output_top,	       &output_pprof,
		&output_otlp,	   &output_flamegraph, &output_jfr
	};
	const struct output *output = outputs[choice % ARRAY_SIZE(outputs)];
	FILE *sink = fopen("/dev/null", "w");

	if (output->write_part && choice / ARRAY_SIZE(outputs) % 4 == 0)
		split_profile(output, profile);
	else if (!output->repeats_max || profile->total < SAMPLES_MAX)
		output->write(sink, profile,
			      &(struct output_options){ .rows = 5 });
	fclose(sink);
}

/* As if all its processes lived on. */
static void write_prologue(struct recording *recording,
			   const struct folder *dir)
{
	const GPtrArray *spaces = recording->codemap.spaces.values;
	struct processes living;

	processes_init(&living);
	for (guint i = 0; i < spaces->len; i++)
		processes_get(&living, ((struct space *)spaces->pdata[i])->pid);
	prologue_write(recording, &living, dir);
	processes_exit(&living);
}

static void write_files(struct recording *recording)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	g_autofree char *path = g_dir_make_tmp("jitprof-fuzz-XXXXXX", NULL);
	auto_folder dir = FOLDER_NONE;

	folder_open(&dir, path);
	write_prologue(recording, &dir);
	recorded_write(RECORDED_DEFAULT, recording->profile, &dir, path, names,
		       NULL);
	remove_tree(AT_FDCWD, path);
	g_free(failure_take());
}

static void show_code(struct recording *recording)
{
	g_autoptr(GPtrArray) patterns = g_ptr_array_new();
	FILE *sink = fopen("/dev/null", "w");
	struct listings listings;

	output_jit.write(sink, recording->profile,
			 &(struct output_options){ 0 });
	listings_init(&listings, recording, recording->profile, patterns);
	output_annotate.write(sink, recording->profile,
			      &(struct output_options){ .listings =
								listings.all });
	listings_exit(&listings);
	fclose(sink);
}

void show_journal(struct journal journal, size_t choice)
{
	struct recording recording;

	recording_name(&recording, journal, 0);
	if (choice % 7 == 1)
		show_code(&recording);
	else if (choice % 7)
		show_profile(recording.profile, choice);
	else
		write_files(&recording);
	recording_close(&recording);
}

static void add_samples(struct journal_writer *writer)
{
	size_t size = sizeof(struct jitprof_sample_record) + 2 * sizeof(u64);
	struct jitprof_sample_record *sample = g_malloc(size);

	for (u64 i = 0; i < 16; i++) {
		*sample = (struct jitprof_sample_record){
			{ JITPROF_RECORD_SAMPLE, size, 10 * i },
			PID,
			PID,
			.period = 1,
			.nr_user = 2
		};
		sample->ips[0] = 0x1000 + i % 4 * 0x1000 + i;
		sample->ips[1] = 0x1008;
		journal_append(writer, &sample->record);
	}
	g_free(sample);
}

void show_code_file(enum journal_format format, const u8 *data, size_t size)
{
	struct journal_start start = { RECORD_HEAD(start, JOURNAL_START, 0),
				       .period = 1,
				       .source = JOURNAL_SOURCE_PERF,
				       .max_frames = 127 };
	struct journal_file *file = g_malloc0(sizeof(*file) + ALIGN8(size));
	struct journal_writer *writer = journal_memory_create();
	struct journal journal;

	*file = (struct journal_file){ { JOURNAL_FILE,
					 sizeof(*file) + ALIGN8(size) },
				       PID,
				       0,
				       size,
				       format };
	memcpy(file->bytes, data, size);
	journal_append(writer, &start.record);
	journal_append(writer, &file->record);
	g_free(file);
	add_samples(writer);
	if (journal_open_bytes(&journal, journal_memory_close(writer),
			       "memory"))
		abort();
	show_journal(journal, size);
}
