/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_INPUT_PPROF_COLUMNS_H
#define JITPROF_INPUT_PPROF_COLUMNS_H

/*
 * Turns the sample types of a pprof file into events. Each sample has a value for each type, so the
 * types are the columns of a table. A column's values become its event's weights. The counts come
 * from another column, as "alloc_objects" has those of "alloc_space".
 */

#include "input/pprof/tables.h"

struct pprof_column {
	struct event *
		event; /* NULL for a first column "samples", which has the counts of the others */
	u64 scale; /* from its unit to nanoseconds or bytes */
	bool is_count;
	/* Whether the first column, and the column before, have had a count for each of its values */
	bool first_counts;
	bool previous_counts;
};

/* Returns an array of struct pprof_column, and chooses the profile's default event. */
GArray *pprof_columns_read(struct pprof_tables *tables);
/* Call this for the values of every sample, and then pprof_columns_settle(). */
void pprof_columns_survey(GArray *columns, const s64 *values);
void pprof_columns_settle(GArray *columns);
/* Returns the count and the weight for column @index of @values, where the value is not negative. */
struct sample pprof_columns_sample(const GArray *columns, guint index,
				   const s64 *values);

#endif
