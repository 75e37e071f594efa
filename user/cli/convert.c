// SPDX-License-Identifier: GPL-2.0-only
/* jitprof-read convert: writes an input in one format, or all the files of a recording again. */

#include <signal.h>

#include "base/error.h"
#include "base/progress.h"
#include "cli/cli.h"
#include "cli/convert.h"
#include "cli/input.h"
#include "cli/refusals.h"
#include "cli/summary.h"
#include "name/listings/listings.h"
#include "output/recorded.h"
#include "series/closing.h"
#include "series/lean/lean.h"

typedef typeof(closing_write) write_fn;

/* Takes over @journal, names its samples, has @write write @files, and prints the summary. */
static int write_files(struct journal journal, u32 naming, write_fn *write,
		       u32 files, const struct folder *dir,
		       const char *why_not_module)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	struct recording recording;
	int ret;

	recording_name(&recording, journal, naming);
	ret = refusals_check_recording(&recording, NULL) ?:
		      write(&recording, files, dir, dir->path, names,
			    progress_set_file);
	progress_stop();
	if (!ret)
		summary_print(&recording, dir->path, names, why_not_module);
	recording_close(&recording);
	return ret;
}

/* Starts the progress line, which write_files() ends. */
static int open_journal(struct journal *journal, const struct folder *dir)
{
	progress_set_stage("naming the samples");
	if (!journal_open(journal, dir))
		return 0;
	progress_stop();
	return -1;
}

int convert_ended(const struct folder *dir, u32 files,
		  struct script_owners *owners, const char *why_not_module)
{
	struct journal journal;

	if (open_journal(&journal, dir))
		return -1;
	journal.script_owners = owners;
	return write_files(journal, closing_naming(files), closing_write, files,
			   dir, why_not_module);
}

/*
 * Returns the files that --write chose. If that was none, whoever converts the recording wants
 * files all the same, and gets the default ones.
 */
static u32 files_of(const struct journal *journal)
{
	const struct jitprof_record *record;
	u32 files;

	journal_for_each_other(journal, record) {
		if (record->type != JOURNAL_OUTPUTS)
			continue;
		/* A later release may have listed a format that this one lacks. */
		if (recorded_parse(((const struct journal_text *)record)->text,
				   &files))
			g_free(failure_take());
		else if (files)
			return files;
	}
	return RECORDED_DEFAULT;
}

/* Unlike closing_write(), this leaves the journal as it is. */
static int write_only(const struct recording *recording, u32 files,
		      const struct folder *dir, const char *final_dir,
		      GPtrArray *names, void (*tell)(const char *name))
{
	return recorded_write(files, recording->profile, dir, final_dir, names,
			      tell);
}

static int write_again(const struct folder *dir, u32 naming)
{
	struct journal journal;
	bool lacks_code;
	u32 files;

	if (open_journal(&journal, dir))
		return -1;
	files = files_of(&journal);
	lacks_code = files & RECORDED_JITDUMP && journal_is_lean(&journal);
	if (lacks_code)
		files &= ~RECORDED_JITDUMP;
	if (write_files(journal, naming | closing_naming_of_files(files),
			write_only, files, dir, NULL))
		return -1;
	if (lacks_code)
		warning_print(
			"no jitdump was written, as %s is lean and lacks the code that no sample hit; record again with jitdump in --write",
			dir->path);
	return 0;
}

/* Writes a recording's own files again. */
static int convert_again(const char *path, u32 naming)
{
	struct input input;
	int ret = input_identify(&input, path);

	/* Another kind of directory gets the chance to say why it cannot be read at all. */
	if (!ret && input.format != &input_recording)
		ret = input_read(&input, naming) ?:
			      fail("%s is not one recording; choose an output with -f or -o",
				   path);
	if (!ret)
		ret = write_again(&input.dir, naming);
	input_close(&input);
	return ret;
}

static int write_with_listings(struct selected_input *input,
			       const struct output *output,
			       const struct show_options *options)
{
	struct output_options shown = options->output;
	struct listings listings;
	int ret;

	listings_init(&listings, &input->whole.recording, input->profile,
		      options->functions);
	shown.listings = listings.all;
	if (options->functions->len && !listings.all->len)
		ret = fail(
			"no function with code matches --function; see the names that -f top shows, and put \\ before a ( [ $ or + that is part of a name");
	else
		ret = output_write(output, input->profile, &shown,
				   options->path);
	listings_exit(&listings);
	return ret;
}

static int convert_one(const char *path, const struct output *output,
		       const struct show_options *options)
{
	struct selected_input input;
	int ret;

	if (selected_input_open(&input, path, options, output))
		return -1;
	if (options->functions->len || options->output.embed_code)
		ret = write_with_listings(&input, output, options);
	else
		ret = output_write(output, input.profile, &options->output,
				   options->path);
	if (!ret)
		selected_input_warn(&input);
	if (!ret && !options->selection.event && !output->binary &&
	    input.profile->events->len > 1)
		fprintf(stderr,
			"jitprof-read: this is %s, one of %u events; choose another with -e\n",
			input.profile->event->name, input.profile->events->len);
	selected_input_close(&input);
	return ret;
}

static int choose_output(struct show_options *options,
			 const struct output **ret)
{
	g_autofree char *names = output_names();

	if (options->format)
		*ret = output_by_name(options->format);
	else if (!strcmp(options->path, "-"))
		*ret = &output_collapsed;
	else
		*ret = output_by_extension(options->path);

	if (!*ret && options->format)
		return fail("unknown format '%s'; choose %s", options->format,
			    names);
	if (!*ret)
		return fail("the name '%s' implies no format; choose %s with -f",
			    options->path, names);
	return show_options_fit(options, *ret);
}

static int convert(struct show_options *options, int count, char **inputs)
{
	const struct output *output;

	if (options->help)
		return cli_print_help();
	if (count != 1) {
		failure_set(
			"convert takes one recording or other profile; write 'jitprof-read convert INPUT -f FORMAT'");
		return EXIT_USAGE;
	}

	signal(SIGXFSZ, SIG_IGN);
	if (!options->format && !options->path && input_is_directory(*inputs)) {
		if (show_options_check_none(options))
			return EXIT_USAGE;
		return convert_again(*inputs, options->naming) ? EXIT_FAILURE :
								 0;
	}

	options->path = options->path ?: "-";
	if (choose_output(options, &output))
		return EXIT_USAGE;
	if (!output->needs_addresses)
		options->naming |= NAMING_NO_ADDRESSES;
	if (!output->needs_loads)
		options->naming |= NAMING_NO_LOADS;
	return convert_one(*inputs, output, options) ? EXIT_FAILURE : 0;
}

int convert_main(int argc, char **argv)
{
	struct show_options options;
	int status = EXIT_USAGE;

	if (!show_options_parse(&options, SHOW_CONVERT, argc, argv))
		status = convert(&options, argc - optind, argv + optind);
	show_options_exit(&options);
	return status;
}
