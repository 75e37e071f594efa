// SPDX-License-Identifier: GPL-2.0-only

#include <sys/stat.h>

#include "base/error.h"
#include "base/infile.h"
#include "base/outfile.h"
#include "cli/input.h"
#include "cli/summary.h"
#include "input/collapsed.h"

bool input_is_recording(const char *path)
{
	struct stat st;

	return strcmp(path, "-") != 0 && !stat(path, &st) &&
	       S_ISDIR(st.st_mode);
}

static int read_recording(struct input *input,
			  const struct show_options *options)
{
	g_autofree char *journal =
		g_build_filename(input->path, JOURNAL_NAME, NULL);

	if (outfile_is(options->path, journal))
		return fail(
			"%s is the recording itself; name another file with -o",
			options->path);
	return recording_open(&input->recording, input->path,
			      options->split_tiers);
}

static int read_text(struct input *input, const struct show_options *options)
{
	g_autoptr(GBytes) text = NULL;

	if (outfile_is(options->path, input->path))
		return fail("%s is the input itself; name another file with -o",
			    options->path);
	text = infile_read(input->path);
	if (!text)
		return -1;
	if (options->split_tiers || options->output.by_line)
		return fail(
			"collapsed stacks have neither tiers nor lines; leave out --tiers and --lines, or name a recording");
	return collapsed_read(text, input->path, &input->text);
}

int input_open(struct input *input, const char *path,
	       const struct show_options *options)
{
	*input = (struct input){ path };
	if (input_is_recording(path) ? read_recording(input, options) :
				       read_text(input, options))
		return -1;

	input->profile = input->text ?: input->recording.profile;
	if (selection_is_all(&options->selection))
		return 0;
	input->selected = selection_apply(&options->selection, input->profile);
	if (!input->selected) {
		input_close(input);
		return -1;
	}
	input->profile = input->selected;
	return 0;
}

void input_close(struct input *input)
{
	g_clear_pointer(&input->selected, profile_destroy);
	if (input->text)
		profile_destroy(input->text);
	else
		recording_close(&input->recording);
}

void input_print_warnings(const struct input *input)
{
	const struct profile *whole = input->text ?: input->recording.profile;

	if (!input->text)
		summary_print_warnings(&input->recording);
	else if (!whole->total)
		fputs("jitprof-read: WARNING: the input has NO SAMPLES\n",
		      stderr);
	if (whole->total && !input->profile->total)
		fputs("jitprof-read: WARNING: NO SAMPLES are left after --include, --exclude, --from and --to\n",
		      stderr);
}
