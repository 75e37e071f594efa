// SPDX-License-Identifier: GPL-2.0-only
/* A pprof file as an input, once it is unpacked. Its samples have no times. */

#include "base/bytes.h"
#include "base/error.h"
#include "base/text.h"
#include "input/pprof/columns.h"
#include "input/pprof/labels.h"

/* The format has no magic number. This many fields, and this many bytes, are examined. */
#define FIELDS_EXAMINED 8
#define BYTES_EXAMINED 256
#define LABELS_LISTED 5

struct reading {
	struct builder builder;
	struct pprof_tables tables;
	GArray *columns;
	GPtrArray *unused_labels; /* the first few keys */
	u64 negative; /* how many values are below 0 */
	u64 weightless; /* the count of the samples that belong to no event */

	/* The sample that has been read last. Both arrays are of u64. */
	GArray *locations;
	GArray *values;
	struct pprof_labels labels;
};

static bool is_value_type(struct cursor message)
{
	struct protobuf_field field;

	while (protobuf_take_field(&message, &field)) {
		if (field.has_bytes)
			return false;
	}
	return !message.left;
}

static bool fits(const struct protobuf_field *field)
{
	if (field->number == PPROF_SAMPLE_TYPE ||
	    field->number == PPROF_PERIOD_TYPE)
		return field->has_bytes && is_value_type(field->bytes);
	return field->number <= PPROF_FIELDS &&
	       (field->number == PPROF_COMMENT ||
		field->has_bytes == (field->number <= PPROF_STRING));
}

/* Text can be a sound message by chance, but has no bytes as low as the small numbers in a message. */
static enum input_match recognize_pprof(const struct input *input)
{
	struct cursor file = cursor_of(input->bytes);
	struct protobuf_field field;
	bool is_binary = false;
	int fields = 0;

	for (size_t i = 0; i < MIN(file.left, BYTES_EXAMINED); i++)
		is_binary |= file.pos[i] < '\t';
	for (; is_binary && fields < FIELDS_EXAMINED &&
	       protobuf_take_field(&file, &field);
	     fields++) {
		if (!fits(&field))
			return INPUT_MATCH_NO;
	}
	if (fields == FIELDS_EXAMINED || (fields > 1 && !file.left))
		return INPUT_MATCH_YES;
	return fields > 1 ? INPUT_MATCH_NEARLY : INPUT_MATCH_NO;
}

static void take_label(struct reading *reading, struct cursor message)
{
	const char *unused =
		pprof_labels_take(&reading->labels, &reading->tables, message);

	if (unused && reading->unused_labels->len < LABELS_LISTED &&
	    !g_ptr_array_find(reading->unused_labels, unused, NULL))
		g_ptr_array_add(reading->unused_labels, (void *)unused);
}

/* Reads the next sample of @file. Returns false at the end, and after a fault. */
static bool next_sample(struct reading *reading, struct cursor *file)
{
	enum {
		LOCATIONS = 1,
		VALUES,
		LABEL
	};
	struct protobuf_field sample = { 0 }, field;
	bool is_sound = true;

	while (sample.number != PPROF_SAMPLE) {
		if (!protobuf_take_field(file, &sample))
			return false;
	}
	g_array_set_size(reading->locations, 0);
	g_array_set_size(reading->values, 0);
	reading->labels = (struct pprof_labels){ 0 };
	while (protobuf_take_field(&sample.bytes, &field)) {
		if (field.number == LOCATIONS)
			is_sound &= protobuf_append_numbers(&field,
							    reading->locations);
		else if (field.number == VALUES)
			is_sound &= protobuf_append_numbers(&field,
							    reading->values);
		else if (field.number == LABEL)
			take_label(reading, field.bytes);
	}
	pprof_require(&reading->tables, is_sound && !sample.bytes.left,
		      "a malformed sample");
	pprof_require(&reading->tables,
		      reading->values->len == reading->columns->len &&
			      reading->columns->len,
		      "a sample without one value for each sample type");
	return !reading->tables.fault;
}

/* jitprof writes the mark of a cut stack, and a waiting thread's state, as frames. */
static const struct stack *name_stack(struct reading *reading)
{
	struct builder *builder = &reading->builder;
	struct stack *pushed = builder->stack;
	bool cut;

	for (guint i = 0; i < reading->locations->len; i++)
		pprof_push_location(&reading->tables,
				    g_array_index(reading->locations, u64, i));
	cut = pushed->depth > 1 &&
	      !strcmp(pushed->frames[pushed->depth - 1]->function->name,
		      NAME_CUT);
	pushed->depth -= cut;
	if (pushed->depth && reading->labels.state != STATE_RUNNING) {
		const struct frame *state =
			builder_state_frame(builder, reading->labels.state);

		if (state->function == pushed->frames[0]->function)
			pushed->frames[0] = state;
	}
	return builder_stack(builder, cut);
}

static int add_sample(struct reading *reading)
{
	const s64 *values = (const s64 *)reading->values->data;
	struct trace trace = { .state = reading->labels.state };

	for (guint i = 0; i < reading->columns->len; i++) {
		struct event *event =
			g_array_index(reading->columns, struct pprof_column, i)
				.event;
		struct sample sample = { 0 };

		if (event && values[i] < 0)
			reading->negative++;
		else if (event)
			sample = pprof_columns_sample(reading->columns, i,
						      values);
		if (!event || !sample.count)
			continue;
		if (!trace.stack) {
			trace.stack = name_stack(reading);
			trace.thread = builder_thread(&reading->builder,
						      reading->labels.thread);
		}
		event->period = event->period ?: sample.weight / sample.count;
		event->is_uneven |= sample.weight !=
				    event->period * sample.count;
		event->has_waits |= reading->labels.has_state;
		trace.event = event;
		if (builder_add(&reading->builder, trace, sample))
			return -1;
	}
	if (!trace.stack && values[0] > 0)
		reading->weightless += values[0];
	return 0;
}

static int read_samples(struct reading *reading)
{
	struct pprof_tables *tables = &reading->tables;
	struct cursor file = tables->file;

	if (reading->builder.has_failed)
		return -1;
	while (!tables->fault && next_sample(reading, &file))
		pprof_columns_survey(reading->columns,
				     (const s64 *)reading->values->data);
	pprof_columns_settle(reading->columns);
	for (file = tables->file;
	     !tables->fault && next_sample(reading, &file);) {
		if (add_sample(reading))
			return -1;
	}
	if (tables->fault)
		return fail(
			"%s is a pprof file that is damaged or incomplete: it has %s; copy or write the file again",
			reading->builder.input->path, tables->fault);
	return 0;
}

static void warn_of_losses(struct reading *reading, struct input *input)
{
	g_autofree char *labels = NULL;

	if (reading->negative)
		input_warn(
			input,
			"has %s negative value%s, LEFT OUT here; if the file is a difference, give its two profiles to 'jitprof-read diff'",
			COUNT(reading->negative), PLURAL(reading->negative));
	if (reading->weightless)
		input_warn(
			input,
			"has %s sample%s without a weight in any event, LEFT OUT here",
			COUNT(reading->weightless),
			PLURAL(reading->weightless));
	if (reading->tables.numbers[PPROF_DROP_FRAMES])
		input_warn(
			input,
			"asks pprof to hide some innermost frames, such as an allocator's, which jitprof shows");
	g_ptr_array_add(reading->unused_labels, NULL);
	labels = g_strjoinv(", ", (char **)reading->unused_labels->pdata);
	if (*labels)
		input_warn(
			input,
			"has labels that jitprof does not show, such as %s; samples that differ only in those are added up",
			labels);
}

static int open_pprof(struct input *input, u32 naming)
{
	g_autoptr(GArray) locations = g_array_new(FALSE, FALSE, sizeof(u64));
	g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(u64));
	g_autoptr(GPtrArray) unused_labels = g_ptr_array_new();
	struct reading reading = { .unused_labels = unused_labels,
				   .locations = locations,
				   .values = values };
	struct builder *builder = &reading.builder;
	int status;

	builder_init(builder, input, naming);
	pprof_tables_init(&reading.tables, builder);
	reading.columns = pprof_columns_read(&reading.tables);
	status = read_samples(&reading);
	warn_of_losses(&reading, input);

	builder->profile->has_only_labels = true;
	builder->profile->wall_time =
		MIN(reading.tables.numbers[PPROF_TIME], BUILDER_NUMBER_MAX);
	builder->profile->end_time =
		MIN(reading.tables.numbers[PPROF_DURATION], BUILDER_NUMBER_MAX);
	g_array_unref(reading.columns);
	pprof_tables_exit(&reading.tables);
	return builder_finish(builder, status);
}

const struct input_format input_pprof = {
	.name = "a pprof file",
	.size_max = 256ULL << 20,
	.has_tiers_and_lines = true,
	.has_tasks = true,
	.has_events = true,
	.recognize = recognize_pprof,
	.open = open_pprof,
};
