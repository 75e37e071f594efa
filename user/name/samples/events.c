// SPDX-License-Identifier: GPL-2.0-only

#include <event-parse.h>
#include <linux/perf_event.h>

#include "name/samples/events.h"

/* jitprof never writes more tags. The limit bounds the cost, as each tag takes a search. */
#define TAGS_MAX 4096

static int kind_of(const struct tep_format_field *field)
{
	bool is_number = !(field->flags & TEP_FIELD_IS_ARRAY) &&
			 (field->size == 1 || field->size == 2 ||
			  field->size == 4 || field->size == 8);

	/* libtraceevent also takes an array of u8, such as an IP address, for a string. */
	if (!is_number)
		return field->flags & TEP_FIELD_IS_STRING &&
				       strstr(field->type, "char") &&
				       !strstr(field->type, "unsigned") ?
			       FIELD_TEXT :
			       FIELD_BYTES;
	if (field->flags & TEP_FIELD_IS_POINTER)
		return FIELD_ADDRESS;
	return field->flags & TEP_FIELD_IS_SIGNED ? FIELD_SIGNED :
						    FIELD_UNSIGNED;
}

/*
 * Has libtraceevent parse the fields. The print format is cut off first, as it is the hardest part
 * to parse and is not needed.
 */
static void add_fields(struct event *event)
{
	const char *end = strstr(event->format, "\nprint fmt:");
	struct tep_handle *tep = tep_alloc();
	struct tep_event *parsed = NULL;

	tep_set_loglevel(TEP_LOG_NONE);
	tep_set_long_size(tep, sizeof(long));
	tep_parse_format(tep, &parsed, event->format,
			 end ? (size_t)(end + 1 - event->format) :
			       strlen(event->format),
			 "");
	for (struct tep_format_field *each = parsed ? parsed->format.fields :
						      NULL;
	     each; each = each->next) {
		struct field field = {
			.name = g_strcanon(
				g_strdup(each->name),
				G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_'),
			.kind = kind_of(each),
			.offset = each->offset,
			.size = each->size,
			.is_dynamic = each->flags & TEP_FIELD_IS_DYNAMIC,
			.is_relative = each->flags & TEP_FIELD_IS_RELATIVE,
		};

		g_array_append_val(event->fields, field);
	}
	tep_free(tep);
}

static void describe(struct event *event, const struct journal_event *record,
		     const char *format)
{
	bool leaves = record->kind == JOURNAL_EVENT_LEAVE;

	event->has_clock |= record->kind == JOURNAL_EVENT_CLOCK;
	event->has_waits |= leaves;
	event->is_uneven |= leaves;
	if (event->period)
		return;

	event->is_live = record->kind == JOURNAL_EVENT_LIVE;
	event->is_allocation = record->kind == JOURNAL_EVENT_ALLOC ||
			       event->is_live;
	event->is_contention = record->kind == JOURNAL_EVENT_LOCK;
	event->is_uneven |= event->is_allocation || event->is_contention;
	event->is_time = event->has_clock || leaves || event->is_contention;
	event->is_cpu = event->has_clock ||
			(record->type == PERF_TYPE_HARDWARE &&
			 (u32)record->config == PERF_COUNT_HW_CPU_CYCLES);
	event->excludes_user = record->flags & JOURNAL_EVENT_KERNEL_ONLY;
	event->excludes_kernel = record->flags & JOURNAL_EVENT_USER_ONLY;
	event->type = record->type;
	event->config = record->config;
	event->period = MAX(record->period, 1);
	event->format = format;
	if (*format)
		add_fields(event);
}

static void add_tag(GPtrArray *events, GPtrArray *tags,
		    const struct journal_event *record, const char *text)
{
	const char *end = strchrnul(text, '\n');
	g_autofree char *name = g_strndup(text, end - text);
	struct event *event = events_add(events, name);
	struct tag tag = { event, record->kind };

	describe(event, record, end + !!*end);
	g_ptr_array_add(tags, g_memdup2(&tag, sizeof(tag)));
}

GPtrArray *recorded_events(const struct journal *journal, GPtrArray *tags)
{
	struct journal_event cpu = { .type = PERF_TYPE_SOFTWARE,
				     .period = journal->start->period };
	GPtrArray *events = events_create();
	const struct jitprof_record *record;

	journal_for_each_other(journal, record) {
		const struct journal_event *event = (const void *)record;

		if (tags->len == TAGS_MAX)
			break;
		if (record->type == JOURNAL_EVENT && event->tag == tags->len)
			add_tag(events, tags, event, event->text);
	}
	if (!tags->len)
		add_tag(events, tags, &cpu, "cpu");
	return events;
}
