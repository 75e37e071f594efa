// SPDX-License-Identifier: GPL-2.0-only
/* What grew and what shrank in a comparison, as a table for a terminal. */

#include <math.h>

#include "base/search.h"
#include "output/amount.h"
#include "profile/compare.h"
#include "profile/heat.h"

#define WIDTH_MIN 8
#define CHANGE_MARGIN 4

struct change {
	char *label;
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
	GPtrArray *rows;
	int width; /* of a column of amounts; one of changes is wider by CHANGE_MARGIN */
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

static double change_of(const struct changes *changes, const struct change *row)
{
	return changes->options->sorts_by_total ? row->of_total : row->of_self;
}

static int larger_first(const void *left, const void *right, void *changes)
{
	const struct change *a = *(struct change *const *)left,
			    *b = *(struct change *const *)right;
	double of_a = fabs(change_of(changes, a));
	double of_b = fabs(change_of(changes, b));

	return of_a != of_b ? COMPARE(of_b, of_a) : strcmp(a->label, b->label);
}

static void free_change(void *change)
{
	g_free(((struct change *)change)->label);
	g_free(change);
}

static struct change *row_of(struct changes *changes, GHashTable *by_label,
			     const struct heat *heat)
{
	g_autofree char *label = heat_label(heat);
	struct change *row = g_hash_table_lookup(by_label, label);

	if (row)
		return row;
	row = g_new0(struct change, 1);
	row->label = g_steal_pointer(&label);
	g_hash_table_insert(by_label, row->label, row);
	g_ptr_array_add(changes->rows, row);
	return row;
}

static void measure(struct changes *changes)
{
	g_autoptr(GHashTable) by_label =
		g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GPtrArray) heats =
		heat_measure(changes->profile,
			     (struct heat_options){
				     output_by_weight(changes->options,
						      changes->profile->event),
				     .grouping.threads = true });

	for (guint i = 0; i < heats->len; i++) {
		const struct heat *heat = heats->pdata[i];
		struct change *row = row_of(changes, by_label, heat);

		row->self[heat->thread->id] += heat->self;
		row->total[heat->thread->id] += heat->total;
		changes->all[heat->thread->id] += heat->self;
	}
	for (guint i = 0; i < changes->rows->len; i++) {
		struct change *row = changes->rows->pdata[i];

		row->of_self = difference(changes, row->self);
		row->of_total = difference(changes, row->total);
	}
	g_ptr_array_sort_with_data(changes->rows, larger_first, changes);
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

	fprintf(changes->file, "%*s", changes->width + CHANGE_MARGIN, text);
	for (int side = 0; side < SIDES; side++) {
		struct text_number shown =
			is_scaled(changes) ?
				text_share(amounts[side], changes->all[side]) :
				amount(changes, amounts[side]);

		fprintf(changes->file, " %*s", changes->width,
			amounts[side] ? shown.text : "-");
	}
}

static void print_heading(const struct changes *changes, const char *title)
{
	int width = changes->width, change = width + CHANGE_MARGIN;

	fprintf(changes->file, "\n%s%*s %*s %*s%*s %*s %*s  function\n", title,
		change - (int)strlen(title), "self", width, "old", width, "new",
		change, "total", width, "old", width, "new");
}

/* @sign is 1 for what grew, and -1 for what shrank. */
static void print_section(const struct changes *changes, const char *title,
			  int sign)
{
	u32 limit = changes->options->rows ?: OUTPUT_ROWS_DEFAULT / 2,
	    count = 0;

	for (guint i = 0; i < changes->rows->len; i++) {
		const struct change *row = changes->rows->pdata[i];

		if (change_of(changes, row) * sign <= 0 || count++ >= limit)
			continue;
		if (count == 1)
			print_heading(changes, title);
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
	g_autoptr(GPtrArray) rows = g_ptr_array_new_with_free_func(free_change);
	struct changes changes = { file, profile, options, .rows = rows,
				   WIDTH_MIN };
	const char *unit = amount_unit(profile, options);

	measure(&changes);
	for (int side = 0; side < SIDES; side++) {
		const struct thread *thread = profile->threads->pdata[side];
		struct text_number all = amount(&changes, changes.all[side]);

		if (!is_scaled(&changes))
			changes.width =
				MAX(changes.width, (int)strlen(all.text));
		fprintf(file, "%s: %s, %s %s\n",
			side == SIDE_OLD ? "old" : "new", thread->name,
			all.text, unit);
	}
	fprintf(file, "changes are in %s\n",
		is_scaled(&changes) ? "points of each profile's own total" :
				      unit);
	print_section(&changes, "grew", 1);
	print_section(&changes, "shrank", -1);
}

const struct output output_changes = {
	.name = "table",
	.takes = OUTPUT_TAKES_AMOUNTS | OUTPUT_TAKES_TABLE | OUTPUT_TAKES_ROWS,
	.write = write_changes,
};
