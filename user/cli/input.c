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
static struct input_needs needs_of(const struct show_options *options,
				   const struct output *output)
{
	const struct selection *selection = &options->selection;

	return (struct input_needs){
		selection->event,
		selection->range,
		.source_lines = !output || !output->ignores_frames ||
				selection->include->len ||
				selection->exclude->len,
		.loads = output && output->needs_loads,
		.by_line = options->output.by_line ||
			   options->output.embed_source,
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

/* Refuses what the input's format could serve, but this input cannot. */
static int check_contents(const struct input *input,
			  const struct show_options *options,
			  const struct output *output)
{
	const struct selection *selection = &options->selection;
	const struct output_options *shown = &options->output;
	const struct {
		u32 needed;
		bool is_asked;
		const char *what;
		const char *cure;
	} uses[] = {
		{ INPUT_CODE,
		  output && (output->is_about_code || output == &output_perf),
		  "has no machine code, addresses or compilations",
		  "choose another format, or name a recording or a perf.data" },
		{ INPUT_CODE, shown->embed_code, "has no machine code",
		  "leave out --embed-code" },
		{ INPUT_TIMES,
		  selection->range.from || selection->range.until != INT64_MAX,
		  "has no times", "leave out --from and --to" },
		{ INPUT_PROCESSES,
		  selection->pids->len || shown->grouping.processes,
		  "has no process ids", "leave out --pid and --processes" },
		{ INPUT_THREADS,
		  selection->threads->len || shown->grouping.threads,
		  "has no threads",
		  "leave out --thread, --threads and --pools" },
		{ INPUT_TIERS, options->naming & NAMING_SPLIT_TIERS,
		  "has no tiers", "leave out --tiers" },
		{ INPUT_LINES, shown->by_line, "has no source lines",
		  "leave out --lines" },
		{ INPUT_FILES, shown->embed_source,
		  "lacks the source files of its lines, or the date to check them by",
		  "leave out --embed-source" },
		{ INPUT_LAYERS, shown->own,
		  "does not tell which frames are the program's own",
		  "leave out --own" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(uses); i++) {
		if (uses[i].is_asked && input->lacks & uses[i].needed)
			return fail("%s %s; %s", input->path, uses[i].what,
				    uses[i].cure);
	}
	return 0;
}

/* JFR has one type for allocations, one for live objects and one for locks. */
static int check_for_jfr(const struct input *input)
{
	const GPtrArray *events = input->profile->events;
	const struct event *first[3] = { 0 };

	for (guint i = 0; i < events->len; i++) {
		const struct event *event = events->pdata[i];
		int type = event->is_allocation ? event->is_live : 2;

		if (!event->is_allocation && !event->is_contention)
			continue;
		if (first[type])
			return fail(
				"JFR would add up the events %s and %s of %s; choose one event with -e",
				first[type]->name, event->name, input->path);
		first[type] = event;
	}
	return 0;
}

static int check_amount(const struct selected_input *input,
			const struct output_options *shown)
{
	const struct event *event = input->profile->event;

	if (event->lacks_counts && shown->amount == AMOUNT_SAMPLES)
		return fail(
			"%s does not say how many samples %s has; leave out --samples",
			input->whole.path, event->name);
	if (event->lacks_weights && shown->amount == AMOUNT_WEIGHT)
		return fail(
			"%s does not say what a sample of %s weighs; leave out --total",
			input->whole.path, event->name);
	return 0;
}

static int read_and_select(struct selected_input *input,
			   const struct show_options *options,
			   const struct output *output)
{
	if (check_format(input->whole.format, options, output))
		return -1;
	input->whole.needs = needs_of(options, output);
	if (input_read(&input->whole, options->naming) ||
	    (input_has_recording(&input->whole) &&
	     refusals_check_recording(&input->whole.recording,
				      options->selection.event)) ||
	    check_contents(&input->whole, options, output) ||
	    (output == &output_jfr && !options->selection.event &&
	     check_for_jfr(&input->whole)) ||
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
	if (check_amount(input, &options->output)) {
		selected_input_close(input);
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
