// SPDX-License-Identifier: GPL-2.0-only
/* jitprof-read diff: compares two profiles. */

#include <signal.h>

#include "base/error.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/input.h"
#include "profile/compare.h"
#include "runtime/jit-name.h"

static bool names_events(const struct input *input)
{
	return input->format->has_events && !(input->lacks & INPUT_EVENT_NAMES);
}

/* The new profile's event decides between counts and weights, so the old one must have the same. */
static int check_amounts(const struct selected_input inputs[SIDES],
			 const struct output_options *shown)
{
	const struct event *old = inputs[SIDE_OLD].profile->event,
			   *new = inputs[SIDE_NEW].profile->event;

	if (!output_by_weight(shown, new))
		return old->lacks_counts ?
			       fail("%s does not say how many samples it has; use --total",
				    inputs[SIDE_OLD].whole.path) :
			       0;
	/* Two recordings may have CPU time as cycles and from a clock. */
	if (input_has_recording(&inputs[SIDE_OLD].whole) &&
	    input_has_recording(&inputs[SIDE_NEW].whole))
		return 0;
	if (old->lacks_weights || old->is_time != new->is_time ||
	    old->is_allocation != new->is_allocation)
		return fail(
			"the weights in %s and in %s are not in the same unit; use --samples",
			inputs[SIDE_OLD].whole.path,
			inputs[SIDE_NEW].whole.path);
	return 0;
}

static int check_inputs(const struct selected_input inputs[SIDES],
			const struct show_options *options)
{
	const struct event *old = inputs[SIDE_OLD].profile->event,
			   *new = inputs[SIDE_NEW].profile->event;
	const struct input_format *old_format = inputs[SIDE_OLD].whole.format,
				  *new_format = inputs[SIDE_NEW].whole.format;

	for (int side = 0; side < SIDES; side++) {
		const struct profile *profile = inputs[side].profile;

		selected_input_warn(&inputs[side]);
		if (!profile_amount(profile, profile->event, true))
			return fail(
				"%s has no samples to compare; name two profiles that have some",
				inputs[side].whole.path);
	}
	if (names_events(&inputs[SIDE_OLD].whole) &&
	    names_events(&inputs[SIDE_NEW].whole) &&
	    strcmp(old->name, new->name) != 0 &&
	    !(event_is_plain(old) && event_is_plain(new) &&
	      old->excludes_user == new->excludes_user &&
	      old->excludes_kernel == new->excludes_kernel))
		return fail(
			"the old profile is of %s and the new one of %s; choose an event of both with -e",
			old->name, new->name);
	if (old_format->has_events != new_format->has_events &&
	    (output_by_weight(&options->output, old) ||
	     output_by_weight(&options->output, new)))
		return fail(
			"there are no weights in %s to compare with a recording's; use --samples, or collapse both",
			(old_format->has_events ? new_format : old_format)
				->name);
	return check_amounts(inputs, &options->output);
}

static void warn_of_guesses(const struct guesses guesses[SIDES])
{
	for (int side = SIDES - 1; side >= 0; side--) {
		if (guesses[side].weight < guesses[side].all / ALARMING ||
		    !guesses[side].example)
			continue;
		warning_print(
			"%s of the %s profile is in functions that may be paired wrongly, such as %s: a file can have several functions of one name, and an edit may have moved them. Give them names of their own, or compare each profile's -f top.",
			text_share(guesses[side].weight, guesses[side].all).text,
			side == SIDE_OLD ? "old" : "new",
			guesses[side].example);
		return;
	}
}

static int write_comparison(const struct selected_input inputs[SIDES],
			    const struct output *output,
			    const struct show_options *options)
{
	const struct profile *profiles[] = { inputs[SIDE_OLD].profile,
					     inputs[SIDE_NEW].profile };
	const char *names[] = { inputs[SIDE_OLD].whole.path,
				inputs[SIDE_NEW].whole.path };
	struct guesses guesses[SIDES];
	struct profile *both;
	int ret;

	if (check_inputs(inputs, options))
		return -1;
	both = compare_profiles(profiles, names,
				options->unscaled ? COMPARISON_UNSCALED :
						    COMPARISON_SCALED,
				(struct label_ops){ jit_name_remove_serials,
						    jit_name_shorten },
				guesses);
	warn_of_guesses(guesses);
	ret = output_write(output, both, &options->output, options->path);
	profile_destroy(both);
	return ret;
}

static int compare(char **paths, const struct output *output,
		   const struct show_options *options)
{
	struct selected_input inputs[SIDES];
	int ret;

	if (selected_input_open(&inputs[SIDE_OLD], paths[SIDE_OLD], options,
				NULL))
		return -1;
	ret = selected_input_open(&inputs[SIDE_NEW], paths[SIDE_NEW], options,
				  NULL);
	if (!ret) {
		ret = write_comparison(inputs, output, options);
		selected_input_close(&inputs[SIDE_NEW]);
	}
	selected_input_close(&inputs[SIDE_OLD]);
	return ret;
}

static int choose_output(struct show_options *options,
			 const struct output **ret)
{
	*ret = options->format ? output_by_name(options->format) :
				 output_by_extension(options->path);
	if (*ret != &output_flamegraph && *ret != &output_tree) {
		if (options->format &&
		    strcmp(options->format, output_changes.name) != 0)
			return fail(
				"diff has no format '%s'; choose table, flamegraph or tree",
				options->format);
		if (!options->format && *ret != &output_collapsed &&
		    strchr(strrchr(options->path, '/') ?: options->path, '.'))
			return fail(
				"the name '%s' implies no format of diff; name a .txt or .html file, or use -f",
				options->path);
		*ret = &output_changes;
	}
	return show_options_fit(options, *ret);
}

static int diff(struct show_options *options, int count, char **paths)
{
	const struct output *output;

	if (options->help)
		return cli_print_help();
	if (count != SIDES) {
		failure_set(
			"diff takes two recordings or other profiles; write 'jitprof-read diff OLD NEW'");
		return EXIT_USAGE;
	}

	signal(SIGXFSZ, SIG_IGN);
	options->naming |= NAMING_NO_ADDRESSES;
	options->path = options->path ?: "-";
	if (choose_output(options, &output))
		return EXIT_USAGE;
	return compare(paths, output, options) ? EXIT_FAILURE : 0;
}

int diff_main(int argc, char **argv)
{
	struct show_options options;
	int status = EXIT_USAGE;

	if (!show_options_parse(&options, SHOW_DIFF, argc, argv))
		status = diff(&options, argc - optind, argv + optind);
	show_options_exit(&options);
	return status;
}
