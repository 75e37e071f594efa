// SPDX-License-Identifier: GPL-2.0-only

#include "base/error.h"
#include "input/perf/head.h"
#include "input/perf/samples.h"
#include "journal/record.h"
#include "name/samples/events.h"
#include "source/perf/translate.h"

/*
 * Clears the entry of each event that @name does not mean. The profile's events do not exist yet, so
 * they are made from a journal of just the head. A wrong name is reported later, by the selection.
 */
static void select_event(struct imported_samples *samples, const char *name)
{
	g_autoptr(GPtrArray) tags = g_ptr_array_new_with_free_func(g_free);
	struct journal_writer *writer = journal_memory_create();
	g_autoptr(GPtrArray) events = NULL;
	const struct event *event;
	struct journal head;

	g_array_unref(imported_head_write(&samples->file, writer));
	if (journal_open_bytes(&head, journal_memory_close(writer), "")) {
		g_free(failure_take());
		return;
	}
	events = recorded_events(&head, tags);
	event = events_find(events, name);
	if (!event)
		g_free(failure_take());
	for (guint i = 0; i < samples->tags->len; i++) {
		u32 tag = g_array_index(samples->tags, u32, i);

		samples->selected_events[i] =
			tag < tags->len &&
			((struct tag *)tags->pdata[tag])->event == event;
	}
	journal_close(&head);
}

static u32 tag_of(const struct imported_samples *samples,
		  const struct perf_fields *fields)
{
	return g_array_index(samples->tags, u32, fields->index);
}

void imported_samples_translate(const struct imported_samples *samples,
				const struct perf_event_header *record,
				struct perf_fields *fields, record_fn *take,
				void *context)
{
	if (samples->strips_others &&
	    !imported_samples_select(samples, fields)) {
		fields->callchain.left = 0;
		fields->regs.left = 0;
		fields->ip = 0;
	}
	fields->index = tag_of(samples, fields);
	perf_translate(record, fields, take, context);
}

static void replay(struct outside_samples *outside, record_fn *take,
		   void *context)
{
	struct imported_samples *samples =
		container_of(outside, struct imported_samples, outside);

	for (guint i = 0; i < samples->file.records->len; i++) {
		struct perf_fields fields;
		const struct perf_event_header *record =
			perf_file_read(&samples->file, i, &fields);

		if (record->type == PERF_RECORD_SAMPLE)
			imported_samples_translate(samples, record, &fields,
						   take, context);
	}
}

static void destroy(struct outside_samples *outside)
{
	imported_samples_destroy(
		container_of(outside, struct imported_samples, outside));
}

struct imported_samples *imported_samples_create(
	struct perf_file file, GArray *tags, const struct input_needs *needs)
{
	struct imported_samples *samples = g_new(struct imported_samples, 1);

	*samples = (struct imported_samples){
		{ replay, destroy },
		file,
		tags,
		.selected_events = g_new(bool, tags->len),
	};
	time_range_resolve(needs->range,
			   &(struct profile){ file.start_time, file.end_time },
			   &samples->from, &samples->until);
	for (guint i = 0; i < tags->len; i++)
		samples->selected_events[i] = true;
	if (needs->event)
		select_event(samples, needs->event);
	return samples;
}

void imported_samples_destroy(struct imported_samples *samples)
{
	perf_file_close(&samples->file);
	g_array_unref(samples->tags);
	g_free(samples->selected_events);
	g_free(samples);
}

void imported_samples_count(struct imported_samples *samples,
			    const struct perf_fields *fields)
{
	samples->count++;
	samples->latest = fields->time;
	samples->sampled_tags |= sample_tag_bit(tag_of(samples, fields));
}

void imported_samples_attach(struct imported_samples *samples,
			     struct journal *journal)
{
	journal->outside = &samples->outside;
	journal->nr_samples = samples->count;
	journal->latest_sample = samples->latest;
	journal->sampled_tags = samples->sampled_tags;
}
