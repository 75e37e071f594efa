// SPDX-License-Identifier: GPL-2.0-only
/* jitprof-read sort: rewrites a jitdump in order of time, and repairs its faults. */

#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/error.h"
#include "base/infile.h"
#include "base/outfile.h"
#include "cli/cli.h"
#include "cli/findings.h"
#include "format/jitdump/repair/inspect.h"
#include "format/jitdump/repair/rewrite.h"

struct sort_options {
	const char *input;
	const char *output;
	int byte_order; /* or 0 for the input's */
	bool strict;
};

static const struct option words[] = {
	{ "output", required_argument, NULL, 'o' },
	{ "strict", no_argument, NULL, 's' },
	{ "byte-order", required_argument, NULL, 'b' },
	{ "help", no_argument, NULL, 'h' },
	{ 0 },
};

/* Sorted in place, a file keeps its owner and mode, if we may give them. */
static int open_output(struct outfile *out, const struct sort_options *options)
{
	struct stat old;

	if (outfile_open(out, options->output))
		return -1;
	if (!outfile_is(options->output, options->input) ||
	    stat(options->output, &old))
		return 0;

	out->precious = true;
	if (!fchown(out->fd, old.st_uid, old.st_gid))
		fchmod(out->fd, old.st_mode & ACCESSPERMS);
	return 0;
}

static int write_sorted(const struct dumpfile *file,
			const struct sort_options *options)
{
	struct jitdump_out dump = {
		.swapped = options->byte_order ?
				   options->byte_order != G_BYTE_ORDER :
				   jitdump_is_swapped(&file->header),
	};
	struct outfile out;

	if (open_output(&out, options))
		return -1;
	dump.file = out.stream;
	if (rewrite_sorted(file, &dump, options->strict))
		return outfile_abandon(&out);
	return outfile_close(&out);
}

static int sort(const struct sort_options *options)
{
	g_autoptr(GBytes) bytes = infile_read(options->input);
	struct dumpfile file;
	int ret;

	if (!bytes || dumpfile_open(&file, bytes, options->input))
		return EXIT_UNREADABLE;
	inspect_records(&file, options->strict);

	signal(SIGXFSZ, SIG_IGN);
	ret = write_sorted(&file, options);
	if (!ret)
		findings_print(stderr, &file, options->input, true);
	dumpfile_close(&file);
	return ret ? EXIT_FAILURE : 0;
}

static int parse_byte_order(const char *name, int *ret)
{
	*ret = !strcmp(name, "big") ? G_BIG_ENDIAN : G_LITTLE_ENDIAN;
	if (*ret == G_LITTLE_ENDIAN && strcmp(name, "little") != 0)
		return fail("unknown byte order '%s'; choose little or big",
			    name);
	return 0;
}

static int check_options(const struct sort_options *options, int arguments)
{
	if (arguments != 1 || !options->output)
		return fail(
			"sort takes one jitdump and an output, which may be the same; write 'jitprof-read sort FILE -o OUT'");
	if (!strcmp(options->output, "-") && isatty(STDOUT_FILENO))
		return fail(
			"a jitdump is binary and would garble the terminal; name a file with -o");
	return 0;
}

int sort_main(int argc, char **argv)
{
	struct sort_options options = { 0 };
	int option;

	while ((option = cli_next_option(argc, argv, ":o:h", words)) >= 0) {
		if (option == 'o')
			options.output = optarg;
		else if (option == 's')
			options.strict = true;
		else if (option == 'h')
			return cli_print_help();
		else if (option != 'b' ||
			 parse_byte_order(optarg, &options.byte_order))
			return EXIT_USAGE;
	}
	options.input = argv[optind];
	return check_options(&options, argc - optind) ? EXIT_USAGE :
							sort(&options);
}
