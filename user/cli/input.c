// SPDX-License-Identifier: GPL-2.0-only

#include "cli/input.h"
#include "base/error.h"
#include "base/outfile.h"
#include "cli/refusals.h"
#include "cli/tasks.h"
#include "cli/warnings.h"

static int refuse_overwriting(const char *input, const char *output)
{
	g_autofree char *journal = g_build_filename(input, JOURNAL_NAME, NULL);
	g_autofree char *prologue =
		g_build_filename(input, JOURNAL_PROLOGUE_NAME, NULL);

	if (!input_is_directory(input))
		return outfile_is(output, input) ?
			       fail("%s is the input itself; name another file with -o",
				    output) :
			       0;
	if (outfile_is(output, journal) || outfile_is(output, prologue))
		return fail(
			"%s is the recording itself; name another file with -o",
			output);
	return 0;
}

/* A pattern may match an inlined frame, even if the output does not show that frame. */
static struct input_needs needs_of(const struct selection *selection,
				   const struct output *output)
{
	return (struct input_needs){
		selection->event,
		selection->range,
		.source_lines = !output || !output->ignores_frames ||
				selection->include->len ||
				selection->exclude->len,
		.loads = output && output->needs_loads,
	};
}

static int check_format(const struct input_format *format,
			const struct show_options *options,
			const struct output *output)
{
	const struct output_options *shown = &options->output;

	if (!format->has_tiers_and_lines &&
	    ((output && output->is_about_code) || shown->embed_code))
		return fail(
			"there is no code in %s; name a recording or a perf.data",
			format->name);
	if (!format->has_tasks && shown->own)
		return fail(
			"%s do not tell which frames are the program's own; leave out --own, or name a recording",
			format->name);
	if (!format->has_tasks &&
	    (options->selection.pids->len || options->selection.threads->len ||
	     shown->grouping.pools || shown->grouping.processes))
		return fail(
			"there are neither processes nor threads in %s; leave out --pid, --thread, --pools and --processes, or name a recording",
			format->name);
	if (!format->has_tiers_and_lines && shown->embed_source)
		return fail(
			"there are no lines in %s; leave out --embed-source, or name a recording",
			format->name);
	if (!format->has_tiers_and_lines &&
	    (options->naming & NAMING_SPLIT_TIERS || options->output.by_line))
		return fail(
			"there are neither tiers nor lines in %s; leave out --tiers and --lines, or name a recording",
			format->name);
	return 0;
}

static int read_and_select(struct selected_input *input,
			   const struct show_options *options,
			   const struct output *output)
{
	if (check_format(input->whole.format, options, output))
		return -1;
	input->whole.needs = needs_of(&options->selection, output);
	if (input_read(&input->whole, options->naming) ||
	    (input_has_recording(&input->whole) &&
	     refusals_check_recording(&input->whole.recording,
				      options->selection.event)) ||
	    tasks_check(&options->selection, input->whole.profile,
			input->whole.path))
		return -1;
	if (selection_is_all(&options->selection))
		input->profile = input->whole.profile;
	else
		input->profile = selection_apply(&options->selection,
						 input->whole.profile);
	return input->profile ? 0 : -1;
}

int selected_input_open(struct selected_input *input, const char *path,
			const struct show_options *options,
			const struct output *output)
{
	if (refuse_overwriting(path, options->path))
		return -1;
	if (input_identify(&input->whole, path) ||
	    read_and_select(input, options, output)) {
		input_close(&input->whole);
		return -1;
	}
	return 0;
}

void selected_input_close(struct selected_input *input)
{
	if (input->profile != input->whole.profile)
		profile_destroy(input->profile);
	input_close(&input->whole);
}

void selected_input_warn(const struct selected_input *input)
{
	const struct input *whole = &input->whole;

	for (guint i = 0; i < whole->warnings->len; i++)
		warning_print("%s", (const char *)whole->warnings->pdata[i]);
	if (input_has_recording(whole))
		warnings_print_all(&whole->recording);
	else if (!whole->profile->total)
		warning_print("the input has NO SAMPLES");
	if ((whole->profile->total || whole->recording.is_partial) &&
	    !input->profile->total)
		warning_print(
			"NO SAMPLES are left after --event, --pid, --thread, --include, --exclude, --from and --to");
}
