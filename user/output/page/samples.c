// SPDX-License-Identifier: GPL-2.0-only
/*
 * script/samples.js reads this table. It is written one column at a time, because that compresses
 * best. Where the samples are too many, those of one trace within one step of time share a row.
 */

#include "output/page/samples.h"
#include "base/pack.h"
#include "base/search.h"

/* Up to this many samples, a page has the time of each. */
#define EXACT_MAX (1U << 20)
/* In microseconds. Steps are this times a power of two, and so include a second. */
#define STEP_MIN 15625
#define STEPS_MIN 16
#define LEVELS 64
/* What the merged rows may cost in all. One row costs one, and takes about a byte of the page. */
#define COST_MAX 4000000
/* The cost of a row whose weight does not follow from its count */
#define COST_OF_UNEVEN_ROW 5
/* A wait that outlasts its step has a row of its own, with its exact time. */
#define COST_OF_LONG_WAIT 7

/* The script's numbers are floats. */
#define EXACT_IN_SCRIPT (1ULL << 52)

struct row {
	u32 trace;
	u64 count;
	u64 weight;
	s64 time;
};

/* The weights end the page's data, because the script reads them only when it needs them. */
enum column {
	COLUMN_TRACE,
	COLUMN_COUNT,
	COLUMN_TIME,
	COLUMN_WEIGHT,
	COLUMNS
};

struct rows {
	const struct profile *profile;
	s64 step; /* or 0 */
	GString *columns[COLUMNS];
	u64 written;
	struct row last;
	u64 unit; /* the weight of one sample, in the last row where that is a whole number */

	/* The step that is being merged: its ends, a row for each trace, and the traces that it has */
	s64 from;
	s64 until;
	struct row *merged;
	GArray *traces;
};

/*
 * A trace needs a new row whenever its sample lies in another step than its last. The highest bit
 * in which the two steps' numbers differ tells up to which size of step that is so.
 */
static void add_up_costs(const struct profile *profile, u64 costs[LEVELS])
{
	u64 *last = g_new(u64, profile->traces.by_id->len);

	memset(last, 0xff, sizeof(*last) * profile->traces.by_id->len);
	profile_for_each_sample(profile, sample) {
		const struct trace *trace = sample->trace;
		u64 number = page_time(profile, sample->time) / STEP_MIN;

		if (number != last[trace->id])
			costs[g_bit_storage(number ^ last[trace->id]) - 1] +=
				trace->event->is_uneven ? COST_OF_UNEVEN_ROW :
							  1;
		last[trace->id] = number;
		if (!trace_is_wait(trace))
			continue;
		number ^= page_time(profile, sample->time + sample->weight) /
			  STEP_MIN;
		if (number)
			costs[g_bit_storage(number) - 1] += COST_OF_LONG_WAIT;
	}
	g_free(last);
	for (int level = LEVELS - 1; level--;)
		costs[level] += costs[level + 1];
}

u64 page_time_step(const struct profile *profile)
{
	u64 length = (profile->end_time - profile->start_time) / 1000;
	u64 costs[LEVELS] = { 0 }, step = STEP_MIN;

	if (profile->samples->len <= EXACT_MAX || !profile->period ||
	    profile->comparison)
		return 0;

	add_up_costs(profile, costs);
	for (int level = 0;
	     costs[level] > COST_MAX && length / step / 2 >= STEPS_MIN; level++)
		step *= 2;
	return step;
}

/* Merged rows are in the order of their traces, and most weights follow from the counts. */
static void put_row(struct rows *rows, struct row row)
{
	bool is_even = row.count && row.weight < EXACT_IN_SCRIPT &&
		       !(row.weight % row.count);

	if (rows->step)
		pack_signed(rows->columns[COLUMN_TRACE],
			    (s64)row.trace - rows->last.trace);
	else
		pack_number(rows->columns[COLUMN_TRACE], row.trace);
	pack_number(rows->columns[COLUMN_COUNT], row.count);
	pack_number(rows->columns[COLUMN_WEIGHT],
		    is_even && row.weight / row.count == rows->unit ?
			    0 :
			    row.weight + 1);
	pack_signed(rows->columns[COLUMN_TIME], row.time - rows->last.time);
	if (is_even)
		rows->unit = row.weight / row.count;
	rows->last = row;
	rows->written++;
}

static int compare_ids(const void *a, const void *b)
{
	return COMPARE(*(const u32 *)a, *(const u32 *)b);
}

static void finish_step(struct rows *rows)
{
	g_array_sort(rows->traces, compare_ids);
	for (guint i = 0; i < rows->traces->len; i++) {
		struct row *row =
			&rows->merged[g_array_index(rows->traces, u32, i)];

		put_row(rows, *row);
		*row = (struct row){ 0 };
	}
	g_array_set_size(rows->traces, 0);
}

/*
 * A wait lasts as long as it weighs. So a row of waits must end within its step, and a wait that
 * would not do so is left out. Returns whether @sample has been merged.
 */
static bool merge(struct rows *rows, struct row sample, bool is_wait)
{
	s64 start = page_time(rows->profile, rows->profile->start_time);
	struct row *row = &rows->merged[sample.trace];

	if (sample.time < start)
		return false;
	if (sample.time < rows->from || sample.time >= rows->until) {
		finish_step(rows);
		rows->until = (sample.time / rows->step + 1) * rows->step;
		rows->from = MAX(rows->until - rows->step, start);
	}
	if (is_wait && (sample.weight > 1000ULL * (rows->until - sample.time) ||
			row->weight + sample.weight >
				1000ULL * (rows->until - rows->from)))
		return false;

	if (!row->count)
		g_array_append_val(rows->traces, sample.trace);
	*row = (struct row){ sample.trace, row->count + sample.count,
			     row->weight + sample.weight, rows->from };
	return true;
}

void page_put_samples(GString *out, const struct profile *profile, u64 step)
{
	g_autoptr(GArray) traces = g_array_new(FALSE, FALSE, sizeof(u32));
	struct rows rows = { profile, (s64)step, .traces = traces };

	if (step)
		rows.merged = g_new0(struct row, profile->traces.by_id->len);
	for (int i = 0; i < COLUMNS; i++)
		rows.columns[i] = g_string_new(NULL);

	profile_for_each_sample(profile, sample) {
		struct row row = { sample->trace->id, sample->count,
				   sample->weight,
				   page_time(profile, sample->time) };

		if (!step || !merge(&rows, row, trace_is_wait(sample->trace)))
			put_row(&rows, row);
	}
	if (step)
		finish_step(&rows);

	pack_number(out, rows.written);
	for (int i = 0; i < COLUMNS; i++) {
		g_string_append_len(out, rows.columns[i]->str,
				    (gssize)rows.columns[i]->len);
		g_string_free(rows.columns[i], TRUE);
	}
	g_free(rows.merged);
}
