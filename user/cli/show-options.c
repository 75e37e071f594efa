// SPDX-License-Identifier: GPL-2.0-only

#include <math.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/show-options.h"
#include "name/frames/code-frames.h"

#define SECONDS_MAX 1e9
#define WIDTH_MIN 100
/* Browsers draw nothing on a canvas that is much wider. */
#define WIDTH_MAX 16000
#define FRAME_HEIGHT_MIN 2
#define FRAME_HEIGHT_MAX 100
/* A narrower frame is invisible, but would still take time to draw. */
#define MIN_WIDTH_FLOOR 0.01

enum {
	OPTION_TIERS = 256,
	OPTION_HIDDEN,
	OPTION_NO_SCALE,
	OPTION_FROM,
	OPTION_TO,
	OPTION_SAMPLES,
	OPTION_TOTAL,
	OPTION_THREADS,
	OPTION_REVERSE,
	OPTION_TITLE,
	OPTION_ICICLE,
	OPTION_WIDTH,
	OPTION_FRAME_HEIGHT,
	OPTION_MIN_WIDTH,
	OPTION_LINES,
	OPTION_ROWS,
	OPTION_NO_SOURCE_MAPS,
	OPTION_OWN,
	OPTION_PID,
	OPTION_THREAD,
	OPTION_POOLS,
	OPTION_PROCESSES,
	OPTION_SORT,
	OPTION_EMBED_SOURCE,
	OPTION_EMBED_CODE,
	OPTION_FUNCTION,
	OPTION_SPLIT,
};

#define ANY_FORMAT 0
#define ALL_FILES \
	(1U << 31) /* also where a recording's files are written again */
#define NOT_IN(command) (1U << (command))

static const struct word {
	const char *name;
	int has_arg;
	int option;
	u32 needs; /* OUTPUT_TAKES_* */
	u32 commands;
} words[] = {
	{ "format", required_argument, 'f' },
	{ "output", required_argument, 'o' },
	{ "help", no_argument, 'h' },
	{ "tiers", no_argument, OPTION_TIERS, ALL_FILES },
	{ "hidden", no_argument, OPTION_HIDDEN, ALL_FILES },
	{ "no-source-maps", no_argument, OPTION_NO_SOURCE_MAPS, ALL_FILES },
	{ "own", no_argument, OPTION_OWN },
	{ "no-scale", no_argument, OPTION_NO_SCALE, ANY_FORMAT,
	  NOT_IN(SHOW_CONVERT) },
	{ "event", required_argument, 'e' },
	{ "include", required_argument, 'I' },
	{ "exclude", required_argument, 'X' },
	{ "from", required_argument, OPTION_FROM },
	{ "to", required_argument, OPTION_TO },
	{ "pid", required_argument, OPTION_PID },
	{ "thread", required_argument, OPTION_THREAD },
	{ "samples", no_argument, OPTION_SAMPLES, OUTPUT_TAKES_AMOUNTS },
	{ "total", no_argument, OPTION_TOTAL, OUTPUT_TAKES_AMOUNTS },
	{ "threads", no_argument, OPTION_THREADS, OUTPUT_TAKES_AMOUNTS,
	  NOT_IN(SHOW_DIFF) },
	{ "pools", no_argument, OPTION_POOLS, OUTPUT_TAKES_AMOUNTS,
	  NOT_IN(SHOW_DIFF) },
	{ "processes", no_argument, OPTION_PROCESSES, OUTPUT_TAKES_AMOUNTS,
	  NOT_IN(SHOW_DIFF) },
	{ "reverse", no_argument, OPTION_REVERSE, OUTPUT_TAKES_REVERSE },
	{ "title", required_argument, OPTION_TITLE, OUTPUT_TAKES_PAGE },
	{ "icicle", no_argument, OPTION_ICICLE, OUTPUT_TAKES_PAGE },
	{ "width", required_argument, OPTION_WIDTH, OUTPUT_TAKES_PAGE },
	{ "frame-height", required_argument, OPTION_FRAME_HEIGHT,
	  OUTPUT_TAKES_PAGE },
	{ "min-width", required_argument, OPTION_MIN_WIDTH, OUTPUT_TAKES_PAGE },
	{ "embed-source", no_argument, OPTION_EMBED_SOURCE, OUTPUT_TAKES_PAGE,
	  NOT_IN(SHOW_DIFF) },
	{ "embed-code", no_argument, OPTION_EMBED_CODE, OUTPUT_TAKES_PAGE,
	  NOT_IN(SHOW_DIFF) },
	{ "function", required_argument, OPTION_FUNCTION,
	  OUTPUT_TAKES_FUNCTIONS, NOT_IN(SHOW_DIFF) },
	{ "sort", required_argument, OPTION_SORT, OUTPUT_TAKES_TABLE },
	{ "lines", no_argument, OPTION_LINES, OUTPUT_TAKES_TABLE,
	  NOT_IN(SHOW_DIFF) },
	{ "rows", required_argument, OPTION_ROWS, OUTPUT_TAKES_ROWS },
	{ "split", no_argument, OPTION_SPLIT, OUTPUT_TAKES_SPLIT,
	  NOT_IN(SHOW_DIFF) },
};

static int parse_pattern(GPtrArray *patterns, const char *text)
{
	g_autoptr(GError) error = NULL;
	GRegex *pattern = g_regex_new(text, 0, 0, &error);

	if (!pattern)
		return fail(
			"'%s' is no regular expression; put \\ before a ( [ * or + that is part of a name",
			text);
	g_ptr_array_add(patterns, pattern);
	return 0;
}

static int parse_seconds(const char *name, const char *text, s64 *ret)
{
	char *end;
	double seconds = strtod(text, &end);

	if (end == text || *end || !(fabs(seconds) <= SECONDS_MAX))
		return fail(
			"'%s' is not a time; give --%s seconds after the start, such as 1.5, or before the end, such as -2",
			text, name);
	*ret = llround(seconds * NSEC_PER_SEC);
	return 0;
}

static int parse_whole(const char *name, const char *text, u32 min, u32 max,
		       u32 *ret)
{
	guint64 number;

	if (!g_ascii_string_to_unsigned(text, 10, min, max, &number, NULL))
		return fail(
			"--%s cannot be '%s'; give it a whole number from %u to %u",
			name, text, min, max);
	*ret = number;
	return 0;
}

static int parse_pids(GArray *pids, const char *text)
{
	g_auto(GStrv) numbers = text_split_list(text);

	for (char **number = numbers; *number; number++) {
		u32 pid;

		if (parse_whole("pid", *number, 0, INT32_MAX, &pid))
			return -1;
		g_array_append_val(pids, pid);
	}
	return 0;
}

static int parse_sort(struct output_options *output, const char *text)
{
	output->sorts_by_total = !strcmp(text, "total");
	if (!output->sorts_by_total && strcmp(text, "self") != 0)
		return fail("--sort cannot be '%s'; give it self or total",
			    text);
	return 0;
}

static int parse_min_width(struct output_options *output, const char *text)
{
	char *end;
	double width = strtod(text, &end);
	bool percent = *end == '%';

	if (end == text || end[percent] ||
	    !(width >= 0 && width <= (percent ? 100 : WIDTH_MAX)))
		return fail(
			"--min-width cannot be '%s'; give it pixels, such as 2, or a share, such as 0.5%%",
			text);
	output->min_width_is_percent = percent && width;
	output->min_width = output->min_width_is_percent ?
				    width :
				    MAX(width, MIN_WIDTH_FLOOR);
	return 0;
}

static int parse_output_option(struct output_options *output,
			       const struct word *word)
{
	switch (word->option) {
	case OPTION_SAMPLES:
	case OPTION_TOTAL:
		output->amount = word->option == OPTION_TOTAL ? AMOUNT_WEIGHT :
								AMOUNT_SAMPLES;
		return 0;
	case OPTION_THREADS:
		output->grouping.threads = true;
		return 0;
	case OPTION_POOLS:
		output->grouping.threads = true;
		output->grouping.pools = true;
		return 0;
	case OPTION_PROCESSES:
		output->grouping.processes = true;
		return 0;
	case OPTION_OWN:
		output->own = true;
		return 0;
	case OPTION_EMBED_SOURCE:
		output->embed_source = true;
		return 0;
	case OPTION_EMBED_CODE:
		output->embed_code = true;
		return 0;
	case OPTION_SORT:
		return parse_sort(output, optarg);
	case OPTION_REVERSE:
		output->reverse = true;
		return 0;
	case OPTION_TITLE:
		output->title = optarg;
		return 0;
	case OPTION_ICICLE:
		output->icicle = true;
		return 0;
	case OPTION_WIDTH:
		return parse_whole(word->name, optarg, WIDTH_MIN, WIDTH_MAX,
				   &output->width);
	case OPTION_FRAME_HEIGHT:
		return parse_whole(word->name, optarg, FRAME_HEIGHT_MIN,
				   FRAME_HEIGHT_MAX, &output->frame_height);
	case OPTION_MIN_WIDTH:
		return parse_min_width(output, optarg);
	case OPTION_SPLIT:
		output->split = true;
		return 0;
	case OPTION_LINES:
		output->by_line = true;
		return 0;
	default:
		output->rows = UINT32_MAX;
		if (!strcmp(optarg, "all"))
			return 0;
		return parse_whole(word->name, optarg, 1, UINT32_MAX,
				   &output->rows);
	}
}

static int parse_option(struct show_options *options, const struct word *word)
{
	switch (word->option) {
	case 'f':
		options->format = optarg;
		return 0;
	case 'o':
		options->path = optarg;
		return 0;
	case 'h':
		options->help = true;
		return 0;
	case OPTION_TIERS:
		options->naming |= NAMING_SPLIT_TIERS;
		return 0;
	case OPTION_HIDDEN:
		options->naming |= NAMING_SHOW_HIDDEN;
		return 0;
	case OPTION_NO_SOURCE_MAPS:
		options->naming |= NAMING_NO_SOURCE_MAPS;
		return 0;
	case OPTION_NO_SCALE:
		options->unscaled = true;
		return 0;
	case 'e':
		options->selection.event = optarg;
		return 0;
	case 'I':
		return parse_pattern(options->selection.include, optarg);
	case 'X':
		return parse_pattern(options->selection.exclude, optarg);
	case OPTION_FUNCTION:
		return parse_pattern(options->functions, optarg);
	case OPTION_PID:
		return parse_pids(options->selection.pids, optarg);
	case OPTION_THREAD:
		return parse_pattern(options->selection.threads, optarg);
	case OPTION_FROM:
		return parse_seconds(word->name, optarg,
				     &options->selection.range.from);
	case OPTION_TO:
		return parse_seconds(word->name, optarg,
				     &options->selection.range.until);
	default:
		return parse_output_option(&options->output, word);
	}
}

int show_options_parse(struct show_options *options, enum show_command command,
		       int argc, char **argv)
{
	struct option known[ARRAY_SIZE(words) + 1] = { 0 };
	int option;

	*options = (struct show_options){
		.functions = g_ptr_array_new_with_free_func(
			(GDestroyNotify)g_regex_unref)
	};
	selection_init(&options->selection);
	for (size_t i = 0, count = 0; i < ARRAY_SIZE(words); i++) {
		if (!(words[i].commands & NOT_IN(command)))
			known[count++] = (struct option){ words[i].name,
							  words[i].has_arg,
							  NULL,
							  words[i].option };
	}

	while ((option = cli_next_option(argc, argv, ":f:o:e:I:X:h", known)) >=
	       0) {
		size_t i = 0;

		if (option == '?')
			return -1;
		while (words[i].option != option)
			i++;
		options->given |= 1ULL << i;
		if (parse_option(options, &words[i]))
			return -1;
	}
	return 0;
}

void show_options_exit(struct show_options *options)
{
	selection_exit(&options->selection);
	g_ptr_array_unref(options->functions);
}

static int check(const struct show_options *options,
		 const struct output *output)
{
	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (options->given & 1ULL << i &&
		    words[i].needs & ~(output->takes | ALL_FILES))
			return fail(
				"--%s has no effect on the format %s; leave it out, or choose another with -f",
				words[i].name, output->name);
	}
	if (options->output.own && output->ignores_frames)
		return fail(
			"--own has no effect on the format %s, which has addresses and no frames; leave it out, or choose another with -f",
			output->name);
	if (output->is_about_code &&
	    (options->output.own || options->naming & NAMING_SPLIT_TIERS))
		return fail(
			"the format %s shows each piece of code as it ran; leave out --own and --tiers",
			output->name);
	if (output == &output_annotate && !options->functions->len)
		return fail(
			"annotate lists the functions that you name; give --function a regular expression, such as a name from -f top");
	if (output->takes & OUTPUT_TAKES_PAGE && options->functions->len &&
	    !options->output.embed_code)
		return fail(
			"--function chooses the code that a page holds; add --embed-code");
	if (output->write_files && !strcmp(options->path, "-"))
		return fail("%s is several files; name the main one with -o",
			    output->name);
	if (options->output.split && !strcmp(options->path, "-"))
		return fail(
			"--split writes several files; name a new directory for them with -o");
	if (output->binary && !strcmp(options->path, "-") &&
	    isatty(STDOUT_FILENO))
		return fail(
			"%s is binary and would garble the terminal; name a file with -o",
			output->name);
	return 0;
}

/* A page gets all frames, since it has a switch for --own. */
int show_options_fit(struct show_options *options, const struct output *output)
{
	struct selection *selection = &options->selection;
	bool is_page = output->takes & OUTPUT_TAKES_PAGE;

	selection->grouping = options->output.grouping;
	selection->shows_stand_ins = options->output.own;
	selection->folds = options->output.own && !is_page;
	if (!options->output.own && !is_page && !output->is_about_code &&
	    !(output->takes & OUTPUT_TAKES_TABLE))
		options->naming |= NAMING_NO_PLACES;
	return check(options, output);
}

int show_options_check_none(const struct show_options *options)
{
	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (options->given & 1ULL << i && words[i].needs != ALL_FILES)
			return fail(
				"--%s is for a single output; choose one with -f or -o",
				words[i].name);
	}
	return 0;
}
