// SPDX-License-Identifier: GPL-2.0-only

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/pid-option.h"
#include "cli/record-options.h"
#include "cli/unwind-option.h"
#include "output/recorded.h"
#include "runtime/runtime.h"
#include "source/cgroups.h"
#include "source/source.h"

#define DEFAULT_HZ 999
#define SECONDS_MAX 1e9

enum {
	OPTION_SOURCE = 256,
	OPTION_UNWIND,
	OPTION_PRELOAD,
	OPTION_NO_PRELOAD,
	OPTION_NO_SWITCH,
	OPTION_ROTATE,
	OPTION_KEEP,
	OPTION_ON_ROTATE,
	OPTION_USER,
	OPTION_WRITE,
	OPTION_MAX_SIZE,
};

static const struct option words[] = {
	{ "output", required_argument, NULL, 'o' },
	{ "pid", required_argument, NULL, 'p' },
	{ "all", no_argument, NULL, 'a' },
	{ "duration", required_argument, NULL, 'd' },
	{ "frequency", required_argument, NULL, 'F' },
	{ "event", required_argument, NULL, 'e' },
	{ "count", required_argument, NULL, 'c' },
	{ "cgroup", required_argument, NULL, 'G' },
	{ "source", required_argument, NULL, OPTION_SOURCE },
	{ "unwind", required_argument, NULL, OPTION_UNWIND },
	{ "preload", no_argument, NULL, OPTION_PRELOAD },
	{ "no-preload", no_argument, NULL, OPTION_NO_PRELOAD },
	{ "no-switch", no_argument, NULL, OPTION_NO_SWITCH },
	{ "rotate", required_argument, NULL, OPTION_ROTATE },
	{ "keep", required_argument, NULL, OPTION_KEEP },
	{ "on-rotate", required_argument, NULL, OPTION_ON_ROTATE },
	{ "user", required_argument, NULL, OPTION_USER },
	{ "write", required_argument, NULL, OPTION_WRITE },
	{ "max-size", required_argument, NULL, OPTION_MAX_SIZE },
	{ "help", no_argument, NULL, 'h' },
	{ 0 },
};

static int parse_duration(const char *option, const char *text, u64 *ret)
{
	char *end;
	double seconds = strtod(text, &end);

	if (*end || !(seconds > 0 && seconds <= SECONDS_MAX))
		return fail(
			"'%s' is not a duration; give %s a number of seconds above 0",
			text, option);
	*ret = MAX((u64)(seconds * NSEC_PER_SEC), 1);
	return 0;
}

static int parse_frequency(const char *text, u64 *period)
{
	guint64 hz;

	if (!g_ascii_string_to_unsigned(text, 10, 1, SOURCE_HZ_MAX, &hz, NULL))
		return fail(
			"cannot sample at '%s' Hz; give -F a whole number from 1 to %d",
			text, SOURCE_HZ_MAX);
	*period = NSEC_PER_SEC / hz;
	return 0;
}

static int parse_count(const char *text, u64 *ret)
{
	guint64 count;

	if (!g_ascii_string_to_unsigned(text, 10, 1, INT64_MAX, &count, NULL))
		return fail(
			"cannot sample every '%s' events; give -c a whole number above 0",
			text);
	*ret = count;
	return 0;
}

static int parse_keep(const char *text, u32 *ret)
{
	guint64 count;

	if (!g_ascii_string_to_unsigned(text, 10, 1, INT_MAX, &count, NULL))
		return fail(
			"cannot keep '%s' recordings; give --keep a whole number above 0",
			text);
	*ret = count;
	return 0;
}

static int parse_size(const char *text, u64 *ret)
{
	static const char units[] = "KMG";
	size_t length = strspn(text, G_CSET_DIGITS);
	const char *suffix = text + length;
	const char *unit = *suffix ? strchr(units, g_ascii_toupper(*suffix)) :
				     NULL;
	int shift = unit ? 10 * (int)(unit - units + 1) : 0;
	g_autofree char *digits = g_strndup(text, length);
	guint64 count;

	if (suffix[!!unit] ||
	    !g_ascii_string_to_unsigned(digits, 10, 1, INT64_MAX >> shift,
					&count, NULL))
		return fail(
			"'%s' is not a size; give --max-size a whole number of bytes above 0, or one with K, M or G, such as 500M",
			text);
	*ret = count << shift;
	return 0;
}

static int parse_cgroup(struct record_options *options, const char *name)
{
	if (options->cgroup)
		return fail(
			"-G takes one cgroup; name one that holds them all");
	options->cgroup = cgroup_find(name);
	return options->cgroup ? 0 : -1;
}

static bool may_ask_runtimes(const struct record_options *options)
{
	return !options->leave_runtimes &&
	       (options->pids->len || options->command);
}

static int parse_events(struct record_options *options)
{
	u32 sampled;

	for (guint i = 0; i < options->event_lists->len; i++) {
		if (counters_parse(options->counters,
				   options->event_lists->pdata[i],
				   options->periods, &options->runtime_events))
			return -1;
	}
	if (!options->counters->len &&
	    counters_parse(options->counters, "cpu", options->periods,
			   &options->runtime_events))
		return -1;
	if (options->runtime_events && options->leave_runtimes)
		return fail(
			"-e jit has to ask the runtimes for their events; leave out --no-switch");
	sampled = counters_sampled_by_runtimes(options->counters);
	if (options->periods.count &&
	    !counters_have(options->counters, JOURNAL_EVENT_COUNT) &&
	    !(sampled & (SAMPLED_ALLOC | SAMPLED_LIVE)))
		return fail(
			"-c is for events that are counted, and -e names none; use -F for time");
	if (sampled & ~SAMPLED_WAITS && !may_ask_runtimes(options))
		return fail(
			"alloc, live and lock have to be asked of a runtime; name that with -p or start it after --, without --no-switch");
	unwind_option_apply(options);
	return 0;
}

static int parse_option(struct record_options *options, int option)
{
	switch (option) {
	case 'o':
		options->dir = optarg;
		if (!*optarg || !strcmp(optarg, "-"))
			return fail(
				"a recording is a directory; give -o its name");
		return 0;
	case 'p':
		return pid_option_parse(options->pids, optarg);
	case 'a':
		options->all = true;
		return 0;
	case 'd':
		return parse_duration("-d", optarg, &options->duration);
	case 'F':
		return parse_frequency(optarg, &options->periods.clock);
	case 'e':
		g_ptr_array_add(options->event_lists, optarg);
		return 0;
	case 'c':
		return parse_count(optarg, &options->periods.count);
	case 'G':
		return parse_cgroup(options, optarg);
	case OPTION_SOURCE:
		return source_parse(optarg, &options->source);
	case OPTION_UNWIND:
		return unwind_option_parse(optarg, &options->unwind);
	case OPTION_PRELOAD:
		options->preload = PRELOAD_ALWAYS;
		return 0;
	case OPTION_NO_PRELOAD:
		options->preload = PRELOAD_NEVER;
		return 0;
	case OPTION_NO_SWITCH:
		options->leave_runtimes = true;
		return 0;
	case OPTION_ROTATE:
		return parse_duration("--rotate", optarg, &options->rotate);
	case OPTION_KEEP:
		return parse_keep(optarg, &options->keep);
	case OPTION_ON_ROTATE:
		options->on_rotate = optarg;
		return optarg[strspn(optarg, " \t\n")] ?
			       0 :
			       fail("--on-rotate has no command; name one, or leave it out");
	case OPTION_USER:
		return user_find(&options->user, optarg);
	case OPTION_WRITE:
		options->write_list = optarg;
		return recorded_parse(optarg, &options->files);
	case OPTION_MAX_SIZE:
		return parse_size(optarg, &options->max_size);
	case 'h':
		options->help = true;
		return 0;
	default:
		return -1;
	}
}

static int check_together(const struct record_options *options)
{
	if (options->user.name && !options->command)
		return fail(
			"--user says who runs a command; name one after --");
	if (options->preload == PRELOAD_ALWAYS && !options->command)
		return fail(
			"--preload works only on a command that jitprof-read starts; name one after --");
	if (options->pids->len && (options->all || options->command))
		return fail(
			"-p goes with neither -a nor a command; choose one target, and use -d to limit the time");
	if (options->cgroup && (options->all || options->pids->len))
		return fail(
			"-G goes with neither -a nor -p; choose one target");
	if ((options->keep || options->max_size || options->on_rotate) &&
	    !options->rotate)
		return fail(
			"--keep, --max-size and --on-rotate are for a series of recordings; add --rotate SECONDS");
	return 0;
}

int record_options_parse(struct record_options *options, int argc, char **argv)
{
	bool dashes;
	int option;

	*options = (struct record_options){
		.dir = "jitprof.out",
		.pids = g_array_new(FALSE, FALSE, sizeof(pid_t)),
		.duration = TIME_NEVER,
		.files = RECORDED_DEFAULT,
		.event_lists = g_ptr_array_new(),
		.periods.clock = NSEC_PER_SEC / DEFAULT_HZ,
		.counters = counters_create(),
	};
	while ((option = cli_next_option(argc, argv, "+:o:p:ad:F:e:c:G:h",
					 words)) >= 0) {
		if (parse_option(options, option))
			return -1;
	}

	/* Without the dashes, a mistyped subcommand would run as a program. */
	dashes = !strcmp(argv[optind - 1], "--");
	if (optind < argc && !dashes && options->pids->len &&
	    g_ascii_isdigit(*argv[optind]))
		return fail(
			"'%s' is no option; give -p all ids in one word, as in -p \"$(pidof NAME)\"",
			argv[optind]);
	if (optind < argc && !dashes)
		return fail(
			"'%s' is no subcommand or option; to profile it as a command, put -- before it",
			argv[optind]);
	if (optind == argc && dashes)
		return fail(
			"no command follows --; name one, or leave -- out to profile the machine");
	if (dashes)
		options->command = argv + optind;

	return check_together(options) ?: parse_events(options);
}

void record_options_exit(struct record_options *options)
{
	g_array_unref(options->counters);
	g_ptr_array_unref(options->event_lists);
	user_exit(&options->user);
	g_free(options->cgroup);
	g_array_unref(options->pids);
}
