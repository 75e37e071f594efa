// SPDX-License-Identifier: GPL-2.0-only
/* jitprof-read clock: measures the offset of each CPU's clock. */

#include "base/error.h"
#include "base/text.h"
#include "cli/cli.h"
#include "source/skew.h"

static const struct option words[] = {
	{ "source", required_argument, NULL, 's' },
	{ "help", no_argument, NULL, 'h' },
	{ 0 },
};

static void add_row(GString *table, const struct cpu_offset *cpu)
{
	g_autofree char *offset = g_strconcat(cpu->offset < 0 ? "-" : "+",
					      MICROS(ABS(cpu->offset)), NULL);

	g_string_append_printf(table, "%4u  ", cpu->cpu);
	if (cpu->is_home)
		g_string_append_printf(table, "%12s\n", "reference");
	else if (!cpu->reached)
		g_string_append_printf(table, "%12s\n", "out of reach");
	else
		g_string_append_printf(table, "%12s  %10s\n",
				       cpu->offset ? offset : "none",
				       MICROS(cpu->offset ? cpu->error :
							    2 * cpu->error));
}

static int measure(struct source *source)
{
	g_autoptr(GArray) offsets =
		g_array_new(FALSE, TRUE, sizeof(struct cpu_offset));
	g_autoptr(GString) table =
		g_string_new(" CPU        offset       error\n");
	struct skew skew = skew_measure(source, false, offsets);

	for (guint i = 0; i < offsets->len; i++)
		add_row(table, &g_array_index(offsets, struct cpu_offset, i));

	if (skew.size)
		g_string_append_printf(table, "skew: %s +/- %s",
				       MICROS(skew.size), MICROS(skew.error));
	else
		g_string_append_printf(table, "skew: none, to within %s",
				       MICROS(skew.error));
	g_string_append_printf(table, " (measured by %s)\n",
			       source->kind == JOURNAL_SOURCE_MODULE ?
				       "the module's interrupts" :
				       "moving between CPUs");
	return cli_print(table->str);
}

int clock_main(int argc, char **argv)
{
	enum journal_source wanted = SOURCE_AUTO;
	g_autofree char *why_not_module = NULL;
	struct source *source;
	int option, status;

	while ((option = cli_next_option(argc, argv, ":h", words)) >= 0) {
		if (option == 'h')
			return cli_print_help();
		if (option != 's' || source_parse(optarg, &wanted))
			return EXIT_USAGE;
	}
	if (optind < argc) {
		failure_set(
			"clock takes no argument such as '%s'; see jitprof-read --help",
			argv[optind]);
		return EXIT_USAGE;
	}

	if (source_open(wanted, false, &source, &why_not_module))
		return EXIT_FAILURE;
	status = measure(source);
	source->ops->close(source);
	return status;
}
