// SPDX-License-Identifier: GPL-2.0-only
/* What grew and what shrank in a comparison, as a table for a terminal. */

#include <math.h>

#include "base/search.h"
#include "output/amount.h"
#include "profile/compare.h"
#include "profile/heat.h"

struct change {
	const char *label;
	u64 self[SIDES];
	u64 total[SIDES];
	/* New minus old, in percentage points or, if the comparison is unscaled, in amounts */
	double of_self;
	double of_total;
};

struct changes {
	FILE *file;
	const struct profile *profile;
	const struct output_options *options;
	u64 all[SIDES];
	GArray *rows;
};

static bool is_scaled(const struct changes *changes)
{
	return changes->profile->comparison == COMPARISON_SCALED;
}

static double difference(const struct changes *changes,
			 const u64 amounts[SIDES])
{
	double old = (double)amounts[SIDE_OLD], new = (double)amounts[SIDE_NEW];

	if (!is_scaled(changes))
		return new - old;
	return 100 * (new / (double)changes->all[SIDE_NEW] -
		      old / (double)changes->all[SIDE_OLD]);
}

static int larger_first(const void *left, const void *right)
{
	const struct change *a = left, *b = right;

	if (fabs(a->of_self) != fabs(b->of_self))
		return COMPARE(fabs(b->of_self), fabs(a->of_self));
	return g_strcmp0(a->label, b->label);
}

static void measure(struct changes *changes)
{
	g_autoptr(GPtrArray) heats =
		heat_measure(changes->profile,
			     (struct heat_options){
				     output_by_weight(changes->options,
						      changes->profile->event),
				     .per_thread = true });
	GArray *rows = changes->rows;

	g_array_set_size(rows, changes->profile->functions.by_id->len);
	for (guint i = 0; i < heats->len; i++) {
		const struct heat *heat = heats->pdata[i];
		struct change *row =
			&g_array_index(rows, struct change, heat->function->id);

		row->label = heat->function->label;
		row->self[heat->thread->id] = heat->self;
		row->total[heat->thread->id] = heat->total;
		changes->all[heat->thread->id] += heat->self;
	}
	for (guint i = 0; i < rows->len; i++) {
		struct change *row = &g_array_index(rows, struct change, i);

		row->of_self = difference(changes, row->self);
		row->of_total = difference(changes, row->total);
	}
	g_array_sort(rows, larger_first);
}

static struct text_number amount(const struct changes *changes, u64 value)
{
	return amount_text(changes->profile, changes->options, value);
}

static void print_columns(const struct changes *changes, double change,
			  const u64 amounts[SIDES])
{
	struct text_number size = amount(changes, (u64)fabs(change));
	g_autofree char *text = is_scaled(changes) ?
					g_strdup_printf("%+.2f", change) :
					g_strdup_printf("%c%s",
							change < 0 ? '-' : '+',
							size.text);

	fprintf(changes->file, "%12s", text);
	for (int side = 0; side < SIDES; side++) {
		struct text_number shown =
			is_scaled(changes) ?
				text_share(amounts[side], changes->all[side]) :
				amount(changes, amounts[side]);

		fprintf(changes->file, " %8s",
			amounts[side] ? shown.text : "-");
	}
}

/* @sign is 1 for what grew, and -1 for what shrank. */
static void print_section(const struct changes *changes, const char *title,
			  int sign)
{
	u32 limit = changes->options->rows ?: OUTPUT_ROWS_DEFAULT / 2,
	    count = 0;

	for (guint i = 0; i < changes->rows->len; i++) {
		const struct change *row =
			&g_array_index(changes->rows, struct change, i);

		if (row->of_self * sign <= 0 || count++ >= limit)
			continue;
		if (count == 1)
			fprintf(changes->file,
				"\n%-8s%4s %8s %8s%12s %8s %8s  function\n",
				title, "self", "old", "new", "total", "old",
				"new");
		print_columns(changes, row->of_self, row->self);
		print_columns(changes, row->of_total, row->total);
		fprintf(changes->file, "  %s\n", row->label);
	}
	if (!count)
		fprintf(changes->file, "\nnothing %s\n", title);
	else if (count > limit)
		fprintf(changes->file, "and %s more, which --rows all shows\n",
			COUNT(count - limit));
}

static void write_changes(FILE *file, const struct profile *profile,
			  const struct output_options *options)
{
	g_autoptr(GArray) rows =
		g_array_new(FALSE, TRUE, sizeof(struct change));
	struct changes changes = { file, profile, options, .rows = rows };
	const char *unit = amount_unit(profile, options);

	measure(&changes);
	for (int side = 0; side < SIDES; side++) {
		const struct thread *thread = profile->threads->pdata[side];

		fprintf(file, "%s: %s, %s %s\n",
			side == SIDE_OLD ? "old" : "new", thread->name,
			amount(&changes, changes.all[side]).text, unit);
	}
	fprintf(file, "changes are in %s\n",
		is_scaled(&changes) ? "points of each profile's own total" :
				      unit);
	print_section(&changes, "grew", 1);
	print_section(&changes, "shrank", -1);
}

const struct output output_changes = {
	.name = "table",
	.takes = OUTPUT_TAKES_AMOUNTS | OUTPUT_TAKES_TABLE,
	.write = write_changes,
};
