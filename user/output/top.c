// SPDX-License-Identifier: GPL-2.0-only
/* The hottest functions or lines, as a table for a terminal. */

#include "output/amount.h"
#include "profile/heat.h"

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

static void print_row(const struct top *top, const struct heat *heat)
{
	const struct function *function = heat->function;

	print_amount(top, heat->self);
	print_amount(top, heat->total);
	if (heat->thread)
		fprintf(top->file, "%s ", heat->thread->label);
	if (heat->is_approximate)
		fputs("~ ", top->file);

	if (heat->line)
		fprintf(top->file, "%s  %s:%u\n",
			function->is_member || function->shares_line ?
				function->label :
				function->name,
			heat->file		?:
				*function->file ? function->file :
						  function->module,
			heat->line);
	else if (*function->module && function->label == function->name)
		fprintf(top->file, "%s (%s)\n", function->name,
			function->module);
	else
		fprintf(top->file, "%s\n", function->label);
}

static void write_top(FILE *file, const struct profile *profile,
		      const struct output_options *options)
{
	bool by_weight = output_by_weight(options, profile->event);
	g_autoptr(GPtrArray) heats =
		heat_measure(profile,
			     (struct heat_options){ by_weight, options->by_line,
						    options->per_thread });
	u64 all = profile_amount(profile, profile->event, by_weight);
	struct text_number total = amount_text(profile, options, all);
	struct top top = { file, profile, options, all,
			   (int)strlen(total.text) };
	guint rows = MIN(heats->len, options->rows ?: OUTPUT_ROWS_DEFAULT);
	u64 rest = all;

	fprintf(file, "%s %s", total.text, amount_unit(profile, options));
	fprintf(file, events_are_plain(profile->events) ? "\n" : " of %s\n",
		profile->event->name);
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
	if (profile_approximate_samples(profile))
		fputs("~ approximate: " APPROXIMATE_TEXT "\n", file);
}

const struct output output_top = {
	.name = "top",
	.takes = OUTPUT_TAKES_AMOUNTS | OUTPUT_TAKES_TABLE,
	.write = write_top,
};
