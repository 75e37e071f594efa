// SPDX-License-Identifier: GPL-2.0-only
/* The hottest functions or lines, as a table for a terminal. */

#include "output/amount.h"
#include "profile/heat.h"

/* A share of cut stacks below one part in this many is not mentioned. */
#define NEGLIGIBLE 100

struct top {
	FILE *file;
	const struct profile *profile;
	const struct output_options *options;
	u64 all;
	int width; /* of a column of amounts */
};

static void print_amount(const struct top *top, u64 amount)
{
	fprintf(top->file, "%6s %*s  ", SHARE(amount, top->all), top->width,
		amount_text(top->profile, top->options, amount).text);
}

static void print_place(FILE *file, const struct heat *heat)
{
	const struct function *function = heat->function;

	if (heat->stand_in)
		fputs(heat->stand_in, file);
	else if (heat->line)
		fprintf(file, "%s  %s:%u",
			function->is_member || function->shares_line ?
				function->label :
				function->name,
			heat->file		?:
				*function->file ? function->file :
						  function->module,
			heat->line);
	else if (*function->module && function->label == function->name)
		fprintf(file, "%s (%s)", function->name, function->module);
	else
		fputs(function->label, file);
}

static void print_row(const struct top *top, const struct heat *heat)
{
	struct grouping grouping = top->options->grouping;

	print_amount(top, heat->self);
	print_amount(top, heat->total);
	if (grouping.processes)
		fprintf(top->file, "[%s] ", heat->thread->process_label);
	if (grouping.threads)
		fprintf(top->file, "%s ",
			groups_thread_label(heat->thread, grouping));
	if (heat->is_approximate)
		fputs("~ ", top->file);
	print_place(top->file, heat);
	if (heat->state)
		fprintf(top->file, HEAT_STATE_SEPARATOR "%s",
			heat->state->label);
	fputc('\n', top->file);
}

static void print_caveats(const struct top *top, bool by_weight)
{
	u64 cut = profile_cut_amount(top->profile, by_weight);

	if (profile_approximate_samples(top->profile))
		fputs("~ approximate: " APPROXIMATE_TEXT "\n", top->file);
	if (top->options->sorts_by_total && cut > top->all / NEGLIGIBLE)
		fprintf(top->file,
			"totals may be too low by up to %s, which is in stacks that are cut and lack their outer callers\n",
			SHARE(cut, top->all));
}

static void write_top(FILE *file, const struct profile *profile,
		      const struct output_options *options)
{
	bool by_weight = output_by_weight(options, profile->event);
	g_autoptr(GPtrArray) heats =
		heat_measure(profile, (struct heat_options){
					      by_weight, options->by_line,
					      options->sorts_by_total,
					      .grouping = options->grouping });
	u64 all = profile_amount(profile, profile->event, by_weight);
	struct text_number total = amount_text(profile, options, all);
	struct top top = { file, profile, options, all,
			   (int)strlen(total.text) };
	guint rows = MIN(heats->len, options->rows ?: OUTPUT_ROWS_DEFAULT);
	u64 rest = all, idle = 0;

	fprintf(file, "%s %s", total.text, amount_unit(profile, options));
	/* A pprof file often calls its event by the unit's name, "samples". */
	if (!events_are_plain(profile->events) &&
	    strcmp(profile->event->name, amount_unit(profile, options)) != 0)
		fprintf(file, " of %s", profile->event->name);
	fputc('\n', file);
	if (!rows)
		return;
	fprintf(file, "%*s  %*s  %s\n", top.width + 7, "self", top.width + 7,
		"total", options->by_line ? "line" : "function");
	for (guint i = 0; i < rows; i++) {
		const struct heat *heat = heats->pdata[i];

		print_row(&top, heat);
		rest -= heat->self;
	}
	if (rows < heats->len) {
		print_amount(&top, rest);
		fprintf(file, "%*s  in %s more, which --rows all shows\n",
			top.width + 7, "", COUNT(heats->len - rows));
	}
	for (guint i = rows; i < heats->len; i++) {
		const struct heat *heat = heats->pdata[i];

		idle += heat->is_idle_helper ? heat->self : 0;
	}
	if (idle)
		fprintf(file,
			"%s is the sleep of the runtime's helper threads, whose rows come last\n",
			SHARE(idle, all));
	print_caveats(&top, by_weight);
}

const struct output output_top = {
	.name = "top",
	.takes = OUTPUT_TAKES_AMOUNTS | OUTPUT_TAKES_TABLE | OUTPUT_TAKES_ROWS,
	.write = write_top,
};
