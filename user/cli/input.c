// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/infile.h"
#include "base/outfile.h"
#include "base/text.h"
#include "cli/input.h"
#include "cli/summary.h"
#include "input/collapsed.h"
#include "input/perf/import.h"
#include "series/series.h"

bool input_is_recording(const char *path)
{
	struct stat st;

	return strcmp(path, "-") != 0 && !stat(path, &st) &&
	       S_ISDIR(st.st_mode);
}

int input_open_folder(struct folder *dir, const char *path)
{
	if (folder_open(dir, path))
		return fail(
			"cannot read %s: %s; name a directory that jitprof-read recorded into",
			path, strerror(errno));
	return series_refuse(dir);
}

static int read_recording(struct input *input,
			  const struct show_options *options)
{
	g_autofree char *journal =
		g_build_filename(input->path, JOURNAL_NAME, NULL);
	g_autofree char *prologue =
		g_build_filename(input->path, JOURNAL_PROLOGUE_NAME, NULL);
	g_autofree char *threads =
		g_build_filename(input->path, "data.0", NULL);
	g_autofree char *kcore =
		g_build_filename(input->path, "kcore_dir", NULL);
	auto_folder dir = FOLDER_NONE;

	if (outfile_is(options->path, journal) ||
	    outfile_is(options->path, prologue))
		return fail(
			"%s is the recording itself; name another file with -o",
			options->path);
	if (access(journal, F_OK) && !access(kcore, F_OK))
		return fail(
			"%s is from 'perf record --kcore'; name the file 'data' in it",
			input->path);
	if (access(journal, F_OK) && !access(threads, F_OK))
		return fail(
			"%s may be from 'perf record --threads', which is not supported; record without that",
			input->path);
	if (input_open_folder(&dir, input->path))
		return -1;
	return recording_open(&input->recording, &dir, options->naming);
}

static int read_perf(struct input *input, GBytes *bytes,
		     const struct show_options *options)
{
	struct journal journal;

	if (perf_import(bytes, input->path, input->warnings, &journal))
		return -1;
	recording_name(&input->recording, journal, options->naming);
	return 0;
}

static int read_file(struct input *input, const struct show_options *options)
{
	g_autoptr(GBytes) bytes = NULL;

	if (outfile_is(options->path, input->path))
		return fail("%s is the input itself; name another file with -o",
			    options->path);
	bytes = infile_read(input->path);
	if (!bytes)
		return -1;
	if (perf_has_magic(bytes))
		return read_perf(input, bytes, options);
	if (options->naming & NAMING_SPLIT_TIERS || options->output.by_line)
		return fail(
			"collapsed stacks have neither tiers nor lines; leave out --tiers and --lines, or name a recording");
	return collapsed_read(bytes, input->path, &input->text);
}

static int select_samples(struct input *input,
			  const struct selection *selection)
{
	input->profile = input->text ?: input->recording.profile;
	if (selection_is_all(selection))
		return 0;
	input->selected = selection_apply(selection, input->profile);
	input->profile = input->selected;
	return input->selected ? 0 : -1;
}

int input_open(struct input *input, const char *path,
	       const struct show_options *options)
{
	int ret;

	*input = (struct input){
		path, .warnings = g_ptr_array_new_with_free_func(g_free)
	};
	ret = input_is_recording(path) ? read_recording(input, options) :
					 read_file(input, options);
	ret = ret ?: select_samples(input, &options->selection);
	if (ret)
		input_close(input);
	return ret;
}

void input_close(struct input *input)
{
	g_clear_pointer(&input->selected, profile_destroy);
	g_clear_pointer(&input->text, profile_destroy);
	if (input->recording.profile)
		recording_close(&input->recording);
	g_ptr_array_unref(input->warnings);
}

void input_print_warnings(const struct input *input)
{
	const struct profile *whole = input->text ?: input->recording.profile;

	for (guint i = 0; i < input->warnings->len; i++) {
		const char *warning = input->warnings->pdata[i];
		g_autofree char *clean = text_clean(warning, strlen(warning));

		fprintf(stderr, "jitprof-read: WARNING: %s\n", clean);
	}
	if (!input->text) {
		summary_warn_of_names(&input->recording);
		summary_warn_of_gaps(&input->recording);
		summary_print_warnings(&input->recording);
	} else if (!whole->total) {
		fputs("jitprof-read: WARNING: the input has NO SAMPLES\n",
		      stderr);
	}
	if (whole->total && !input->profile->total)
		fputs("jitprof-read: WARNING: NO SAMPLES are left after --event, --include, --exclude, --from and --to\n",
		      stderr);
}
