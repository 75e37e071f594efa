// SPDX-License-Identifier: GPL-2.0-only
/* jitprof-read: the table of subcommands, and what they share. */

#include <glib.h>

#include "base/error.h"
#include "base/fatal.h"
#include "base/outfile.h"
#include "base/types.h"
#include "cli/cli.h"
#include "runtime/runtime.h"
#include "symbols/debug-server.h"

static const struct subcommand {
	const char *name;
	int (*main)(int argc, char **argv);
	bool asks_for_debug_files; /* from its start; a recording does so only when it has ended */
} subcommands[] = {
	{ "record", record_main },   { "convert", convert_main, true },
	{ "diff", diff_main, true }, { "check", check_main },
	{ "sort", sort_main },	     { "clock", clock_main },
	{ "doctor", doctor_main },
};

/* Returns the exit status. */
int cli_print(const char *text)
{
	struct outfile out;

	if (outfile_open(&out, "-"))
		return EXIT_FAILURE;
	fputs(text, out.stream);
	return outfile_close(&out) ? EXIT_FAILURE : EXIT_SUCCESS;
}

/*
 * Calls getopt_long(), with jitprof's own messages. @letters must have a ':' before its first
 * letter.
 */
int cli_next_option(int argc, char **argv, const char *letters,
		    const struct option *words)
{
	int option = getopt_long(argc, argv, letters, words, NULL);
	const char *word = argv[optind - 1];

	if (option == ':')
		failure_set("option '%s' needs a value; see jitprof-read --help",
			    word);
	else if (option == '?' && optopt && !g_str_has_prefix(word, "--"))
		failure_set("unknown option '-%c'; see jitprof-read --help",
			    optopt);
	else if (option == '?')
		failure_set("unknown option '%s'; see jitprof-read --help",
			    word);
	return option == ':' ? '?' : option;
}

static int run(int argc, char **argv)
{
	for_each_runtime(runtime) {
		if (argc == 2 &&
		    !g_strcmp0(argv[0], runtime->agent.helper_name))
			return runtime->agent.helper_main(argv[1]);
	}
	for (size_t i = 0; argc > 1 && i < ARRAY_SIZE(subcommands); i++) {
		if (strcmp(argv[1], subcommands[i].name) != 0)
			continue;
		if (subcommands[i].asks_for_debug_files)
			debug_server_allow();
		return subcommands[i].main(argc - 1, argv + 1);
	}
	if (argc > 1 &&
	    (!strcmp(argv[1], "-V") || !strcmp(argv[1], "--version")))
		return cli_print("jitprof-read " JITPROF_VERSION "\n");
	return record_main(argc, argv);
}

int main(int argc, char **argv)
{
	int status;

	/* The profiled command shares stderr, and its output must not split the reader's lines. */
	setlinebuf(stderr);
	fatal_faults_catch();
	status = run(argc, argv);
	failure_print();
	return status;
}
