// SPDX-License-Identifier: GPL-2.0-only
/* jitprof-read check: lists the faults of a jitdump. */

#include "base/error.h"
#include "base/infile.h"
#include "base/outfile.h"
#include "cli/cli.h"
#include "cli/findings.h"
#include "format/jitdump/repair/inspect.h"

#define EXIT_FAULTS 1

static const struct option words[] = {
	{ "json", no_argument, NULL, 'j' },
	{ "strict", no_argument, NULL, 's' },
	{ "help", no_argument, NULL, 'h' },
	{ 0 },
};

static int report(const struct dumpfile *file, const char *path, bool json)
{
	struct outfile out;

	if (outfile_open(&out, "-"))
		return EXIT_UNREADABLE;
	if (json)
		findings_print_json(out.stream, file, path);
	else
		findings_print(out.stream, file, path, false);
	if (outfile_close(&out))
		return EXIT_UNREADABLE;
	return findings_count_faults(&file->findings) ? EXIT_FAULTS : 0;
}

int check_main(int argc, char **argv)
{
	bool json = false, strict = false;
	g_autoptr(GBytes) bytes = NULL;
	struct dumpfile file;
	int option, status;

	while ((option = cli_next_option(argc, argv, ":h", words)) >= 0) {
		if (option == 'j')
			json = true;
		else if (option == 's')
			strict = true;
		else
			return option == 'h' ? cli_print_help() : EXIT_USAGE;
	}
	if (argc - optind != 1) {
		failure_set(
			"check takes one jitdump; write 'jitprof-read check FILE'");
		return EXIT_USAGE;
	}

	bytes = infile_read(argv[optind]);
	if (!bytes || dumpfile_open(&file, bytes, argv[optind]))
		return EXIT_UNREADABLE;
	inspect_records(&file, strict);
	status = report(&file, argv[optind], json);
	dumpfile_close(&file);
	return status;
}
