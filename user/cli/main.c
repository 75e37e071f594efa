// SPDX-License-Identifier: GPL-2.0-only
/* jitprof-read: the table of subcommands, and what they share. */

#include <glib.h>

#include "base/error.h"
#include "base/fatal.h"
#include "base/outfile.h"
#include "base/types.h"
#include "cli/cli.h"
#include "runtime/hotspot/attach/map-request.h"

static const struct subcommand {
	const char *name;
	int (*main)(int argc, char **argv);
} subcommands[] = {
	{ "record", record_main }, { "convert", convert_main },
	{ "diff", diff_main },	   { "check", check_main },
	{ "sort", sort_main },	   { "clock", clock_main },
	{ "doctor", doctor_main },
};

static const char help[] =
	"Usage: jitprof-read [record] [OPTIONS] [-- COMMAND...]\n"
	"       jitprof-read convert INPUT [-f FORMAT] [-o FILE|-] [OPTIONS]\n"
	"       jitprof-read diff OLD NEW [-o FILE] [OPTIONS]\n"
	"       jitprof-read check FILE [--json] [--strict]\n"
	"       jitprof-read sort FILE -o OUT [--strict] [--byte-order little|big]\n"
	"       jitprof-read clock [--source SOURCE]\n"
	"       jitprof-read doctor\n"
	"\n"
	"record profiles COMMAND and its children, and exits with its status.\n"
	"With no COMMAND and no -p, it profiles the machine until Ctrl-C.\n"
	"  -o, --output DIR       where the recording goes (default jitprof.out);\n"
	"                         an earlier one there is kept as DIR.old\n"
	"  -p, --pid PID[,PID]    running processes, and their future children\n"
	"  -a, --all              the whole machine, also with a COMMAND\n"
	"  -G, --cgroup CGROUP    the tasks in a cgroup and below it\n"
	"  -d, --duration SECONDS stop sampling after this long\n"
	"  -F, --frequency HZ     samples per second of CPU time (default 999)\n"
	"  -e, --event EVENT      what to sample (repeatable): cpu (default), wall,\n"
	"                         off-cpu, a JVM's alloc and lock, one of perf's\n"
	"                         software or hardware events, or\n"
	"                         SUBSYSTEM:TRACEPOINT, which may hold * and ?\n"
	"  -c, --count N          sample every Nth of the events that are counted;\n"
	"                         for alloc, every N bytes (default 524288)\n"
	"      --source SOURCE    module, perf, or auto (default): the module if\n"
	"                         it is loaded and allowed, and otherwise perf\n"
	"      --unwind HOW       fp (frame pointers), stack (copies of the stack), or\n"
	"                         auto (default): stack wherever that can be used\n"
	"      --user USER        run COMMAND as that user, and keep our own rights\n"
	"      --preload          have the module stamp the jitdump that COMMAND\n"
	"                         writes, and give its JVMs the agent; the default\n"
	"                         for runtimes and for programs that start others\n"
	"      --no-preload       load no library into COMMAND\n"
	"      --no-switch        do not have runtimes announce their code, and\n"
	"                         attach to no JVM\n"
	"      --rotate SECONDS   close a recording in DIR this often, and go on in\n"
	"                         the next without a gap\n"
	"      --keep N           remove all but the newest N of those\n"
	"      --on-rotate COMMAND   run this shell command with the path of each\n"
	"\n"
	"convert writes a recording, a perf.data or collapsed stacks in one format.\n"
	"With neither -f nor -o, it writes all the files of a recording again.\n"
	"  -f, --format FORMAT    flamegraph, tree, top, jfr, perf, pprof or collapsed;\n"
	"                         FILE's extension implies it\n"
	"  -o, --output FILE      the default, -, is the standard output\n"
	"      --tiers            count each tier of a function by itself\n"
	"      --hidden           keep the frames that JRuby puts between Ruby's\n"
	"  -e, --event EVENT      only this of the events that were recorded\n"
	"  -I, --include REGEX    only stacks with a frame that matches (repeatable)\n"
	"  -X, --exclude REGEX    no stacks with a frame that matches (repeatable)\n"
	"      --from, --to SECONDS   after the start or, if negative, before the end\n"
	"      --samples, --total count samples, or add up their weights, which is\n"
	"                         the default where those differ\n"
	"      --threads          keep the threads apart\n"
	"      --reverse          begin at the leaves, and show their callers\n"
	"  For flamegraph and tree:\n"
	"      --title TEXT   --icicle   --width PIXELS   --frame-height PIXELS\n"
	"      --min-width PIXELS|PERCENT%   draw no frame that is narrower\n"
	"  For top:\n"
	"      --lines            by source line, and not by function\n"
	"      --rows N|all       how many to show (default 30)\n"
	"\n"
	"diff shows what grew and what shrank, as a table or, for FILE.html, as a\n"
	"flame graph. It takes convert's options, except --threads and --lines.\n"
	"  -f, --format FORMAT    table, flamegraph or tree\n"
	"      --no-scale         compare amounts, and not shares of each total\n"
	"\n"
	"check lists a jitdump's faults. It exits with 0 if there are none, 1 if\n"
	"there are, and 2 if the file cannot be read.\n"
	"sort writes the same records, in order of time and mended. OUT may be FILE.\n"
	"      --strict           equal times are a fault too\n"
	"\n"
	"clock measures how far each CPU's clock is from the others'.\n"
	"doctor says what works on this machine, and how to mend what does not.\n"
	"\n"
	"  -h, --help   -V, --version\n";

/* Returns the exit status. */
int cli_print(const char *text)
{
	struct outfile out;

	if (outfile_open(&out, "-"))
		return EXIT_FAILURE;
	fputs(text, out.stream);
	return outfile_close(&out) ? EXIT_FAILURE : EXIT_SUCCESS;
}

int cli_print_help(void)
{
	return cli_print(help);
}

/* getopt_long() with our messages. @letters has a ':' before its first. */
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
	if (argc == 2 && !strcmp(argv[0], MAP_REQUEST_PROGRAM))
		return map_request_main(argv[1]);
	for (size_t i = 0; argc > 1 && i < ARRAY_SIZE(subcommands); i++) {
		if (!strcmp(argv[1], subcommands[i].name))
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

	/* Commands write there too, and must not get into the middle of a line. */
	setlinebuf(stderr);
	fatal_faults_catch();
	status = run(argc, argv);
	failure_print();
	return status;
}
