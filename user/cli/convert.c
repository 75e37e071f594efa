// SPDX-License-Identifier: GPL-2.0-only
/* jitprof-read convert */

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/infile.h"
#include "cli/cli.h"
#include "cli/convert.h"
#include "cli/summary.h"
#include "input/collapsed.h"
#include "output/output.h"

static const struct option words[] = {
	{ "format", required_argument, NULL, 'f' },
	{ "output", required_argument, NULL, 'o' },
	{ "tiers", no_argument, NULL, 't' },
	{ "help", no_argument, NULL, 'h' },
	{ 0 },
};

/* Writes all the files of a recording from its journal, and sums it up. */
int convert_all(const char *dir, bool split_tiers, const char *why_not_module)
{
	g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
	struct recording recording;
	int ret;

	if (recording_open(&recording, dir, split_tiers))
		return -1;
	ret = output_write_all(recording.profile, dir, files);
	if (!ret)
		summary_print(&recording, dir, files, why_not_module);
	recording_close(&recording);
	return ret;
}

static bool is_journal(const char *path, const char *dir)
{
	g_autofree char *journal = g_build_filename(dir, JOURNAL_NAME, NULL);
	struct stat a, b;

	return !stat(path, &a) && !stat(journal, &b) && a.st_dev == b.st_dev &&
	       a.st_ino == b.st_ino;
}

static int convert_text(const char *input, const struct output *output,
			const char *path)
{
	g_autoptr(GBytes) text = infile_read(input);
	struct profile *profile;
	int ret;

	if (!text || collapsed_read(text, input, &profile))
		return -1;
	ret = output_write(output, profile, path);
	if (!ret && !profile->total)
		fputs("jitprof-read: WARNING: the input has NO SAMPLES\n",
		      stderr);
	profile_destroy(profile);
	return ret;
}

static bool is_text(const char *input)
{
	struct stat st;

	return !strcmp(input, "-") ||
	       (!stat(input, &st) && !S_ISDIR(st.st_mode));
}

static int convert_one(const char *dir, bool split_tiers,
		       const struct output *output, const char *path)
{
	struct recording recording;
	int ret;

	if (is_journal(path, dir))
		return fail(
			"%s is the recording itself; name another file with -o",
			path);
	if (recording_open(&recording, dir, split_tiers))
		return -1;
	ret = output_write(output, recording.profile, path);
	if (!ret)
		summary_print_warnings(&recording);
	recording_close(&recording);
	return ret;
}

static int choose_output(const char *format, const char *path,
			 const struct output **ret)
{
	g_autofree char *names = output_names();
	bool to_stdout = !strcmp(path, "-");

	if (format)
		*ret = output_by_name(format);
	else
		*ret = to_stdout ? &output_collapsed :
				   output_by_extension(path);

	if (!*ret && format)
		return fail("unknown format '%s'; choose %s", format, names);
	if (!*ret)
		return fail("the name '%s' implies no format; choose %s with -f",
			    path, names);
	if ((*ret)->binary && to_stdout && isatty(STDOUT_FILENO))
		return fail(
			"%s is binary and would garble the terminal; name a file with -o",
			format);
	return 0;
}

int convert_main(int argc, char **argv)
{
	const char *format = NULL, *path = NULL;
	const struct output *output;
	bool tiers = false;
	int option, ret;

	while ((option = cli_next_option(argc, argv, ":f:o:h", words)) >= 0) {
		if (option == 'f')
			format = optarg;
		else if (option == 'o')
			path = optarg;
		else if (option == 't')
			tiers = true;
		else
			return option == 'h' ? cli_print_help() : EXIT_USAGE;
	}
	if (argc - optind != 1) {
		failure_set(
			"convert takes one recording or file of collapsed stacks; write 'jitprof-read convert INPUT -f FORMAT'");
		return EXIT_USAGE;
	}

	signal(SIGXFSZ, SIG_IGN);
	if (!format && !path && !is_text(argv[optind]))
		return convert_all(argv[optind], tiers, NULL) ? EXIT_FAILURE :
								0;

	path = path ?: "-";
	if (choose_output(format, path, &output))
		return EXIT_USAGE;
	if (is_text(argv[optind]))
		ret = convert_text(argv[optind], output, path);
	else
		ret = convert_one(argv[optind], tiers, output, path);
	return ret ? EXIT_FAILURE : 0;
}
