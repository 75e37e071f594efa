// SPDX-License-Identifier: GPL-2.0-only

#include "input/pprof/columns.h"
#include "base/clock.h"

/* The fields of a ValueType. */
enum {
	TYPE = 1,
	UNIT,
	FIELDS
};

/* Any other unit is taken for a count. A name may also have a plural's "s". */
static const struct unit {
	const char *name;
	const char *symbol;
	u64 scale;
	bool is_time;
} units[] = {
	{ "nanosecond", "ns", 1, true },
	{ "microsecond", "us", 1000, true },
	{ "millisecond", "ms", 1000000, true },
	{ "second", "s", NSEC_PER_SEC, true },
	{ "byte", "b", 1 },
	{ "kilobyte", "kb", 1 << 10 },
	{ "megabyte", "mb", 1 << 20 },
	{ "gigabyte", "gb", 1 << 30 },
};

static const struct unit *find_unit(const char *text)
{
	for (const struct unit *unit = units; unit < units + ARRAY_SIZE(units);
	     unit++) {
		size_t length = strlen(unit->name);

		if (!g_ascii_strcasecmp(text, unit->symbol) ||
		    (!g_ascii_strncasecmp(text, unit->name, length) &&
		     !text[length + (text[length] == 's')]))
			return unit;
	}
	return NULL;
}

static struct pprof_column *column_at(const GArray *columns, guint index)
{
	return &g_array_index(columns, struct pprof_column, index);
}

static struct event describe(const char *name, const struct unit *unit)
{
	struct event event = event_by_name(name);

	event.is_time = unit && unit->is_time;
	event.is_allocation = unit && !unit->is_time;
	event.is_live =
		event.is_allocation &&
		(g_str_has_prefix(name, "inuse") || !strcmp(name, "live"));
	event.is_contention = event.is_time &&
			      (!strcmp(name, "delay") || !strcmp(name, "lock"));
	event.is_uneven = unit && !event.is_cpu;
	event.has_clock = event.is_cpu && event.is_time;
	return event;
}

static void add_column(struct pprof_tables *tables, GArray *columns,
		       const u64 *fields, bool has_others)
{
	const char *type = pprof_string(tables, fields[TYPE]);
	const char *unit_name = pprof_string(tables, fields[UNIT]);
	const struct unit *unit = find_unit(unit_name);
	struct pprof_column column = { .scale = unit ? unit->scale : 1,
				       .is_count = !unit };
	struct builder *builder = tables->builder;
	guint known = builder->profile->events->len;
	g_autofree char *name = NULL;

	if (columns->len) {
		const struct pprof_column *previous =
			column_at(columns, columns->len - 1);

		column.first_counts = !column_at(columns, 0)->event;
		column.previous_counts = unit && previous->is_count &&
					 previous->event;
	}
	if (columns->len || !has_others || unit ||
	    strcmp(type, "samples") != 0) {
		/* Some writers give a count and a time the same name. */
		if (!*type || g_hash_table_contains(builder->events, type))
			name = g_strdup_printf("%s%s%s", type, *type ? "-" : "",
					       unit_name);
		type = name ?: type;
		column.event =
			builder_event(builder, type, describe(type, unit));
		pprof_require(tables,
			      builder->has_failed ||
				      builder->profile->events->len > known,
			      "a sample type that is given twice");
	}
	g_array_append_val(columns, column);
}

GArray *pprof_columns_read(struct pprof_tables *tables)
{
	GArray *columns =
		g_array_new(FALSE, FALSE, sizeof(struct pprof_column));
	const char *wanted =
		pprof_string(tables, tables->numbers[PPROF_DEFAULT_TYPE]);
	struct builder *builder = tables->builder;
	struct cursor file = tables->file;
	struct protobuf_field field;
	u64 fields[FIELDS], count = 0;

	while (protobuf_take_field(&file, &field))
		count += field.number == PPROF_SAMPLE_TYPE;
	for (file = tables->file; !tables->fault && !builder->has_failed &&
				  protobuf_take_field(&file, &field);) {
		if (field.number != PPROF_SAMPLE_TYPE)
			continue;
		pprof_require(tables,
			      protobuf_read_numbers(field.bytes, fields,
						    FIELDS),
			      "a malformed sample type");
		add_column(tables, columns, fields, count > 1);
	}
	if (columns->len)
		builder->profile->event =
			g_hash_table_lookup(builder->events, wanted) ?:
				column_at(columns, columns->len - 1)->event;
	/* This is what jitprof makes of collapsed stacks, whose event is not known. */
	if (count != 1 || !g_hash_table_contains(builder->events, "samples"))
		builder->found |= INPUT_EVENT_NAMES;
	return columns;
}

void pprof_columns_survey(GArray *columns, const s64 *values)
{
	for (guint i = 1; i < columns->len; i++) {
		struct pprof_column *column = column_at(columns, i);

		column->first_counts &= values[i] <= 0 || values[0] > 0;
		column->previous_counts &= values[i] <= 0 || values[i - 1] > 0;
	}
}

void pprof_columns_settle(GArray *columns)
{
	for (guint i = 0; i < columns->len; i++) {
		struct pprof_column *column = column_at(columns, i);

		if (column->event && !column->is_count &&
		    !column->first_counts && !column->previous_counts) {
			column->event->lacks_counts = true;
			column->event->is_uneven = true;
		}
	}
}

struct sample pprof_columns_sample(const GArray *columns, guint index,
				   const s64 *values)
{
	const struct pprof_column *column = column_at(columns, index);
	struct sample sample = { .count = values[index] };

	if (__builtin_mul_overflow(values[index], column->scale,
				   &sample.weight))
		sample.weight = UINT64_MAX;
	/* Where several events share the first column, a sample belongs to those that it has a weight in. */
	if (column->first_counts)
		sample.count = values[index] || columns->len == 2 ?
				       MAX(values[0], 0) :
				       0;
	else if (column->previous_counts)
		sample.count = MAX(values[index - 1], 0);
	else if (!column->is_count)
		sample.count = !!values[index];
	return sample;
}
