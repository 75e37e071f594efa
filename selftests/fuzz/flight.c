// SPDX-License-Identifier: GPL-2.0-only
/* The input is the chunks of a JVM's flight recording, as its agent delivers them. */

#include "base/error.h"
#include "journal/record.h"
#include "journal/table.h"
#include "lib/harness.h"
#include "runtime/hotspot/flight/events.h"

static void check_event(void *context, struct runtime_event_record *head,
			struct runtime_texts texts)
{
	g_autofree struct runtime_event_record *record =
		runtime_event_create(head, texts);

	g_assert(record_is_sound(&record->record));
	g_assert(!strcmp(runtime_event_texts(record).reason,
			 texts.reason ?: ""));
}

static void check_park(void *context, struct runtime_sample_record *park)
{
	g_assert(record_is_sound(&park->record));
}

static void check_method(void *context, const struct agent_method *method)
{
	g_assert(record_holds_text(&method->record,
				   sizeof(*method) + sizeof(*method->lines)));
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct flight_trailer trailer = { { 1, 1 }, { 1 + size, 1000 } };
	g_autofree u8 *delivery = g_malloc(size + sizeof(trailer));
	struct flight_events events;
	struct flight_parks parks;

	memcpy(mempcpy(delivery, data, size), &trailer, sizeof(trailer));
	flight_events_init(&events, check_event, NULL);
	flight_parks_init(&parks, check_park, check_method, NULL);
	events.parks = &parks;
	if (!flight_events_begin(&events,
				 (struct cursor){ delivery,
						  size + sizeof(trailer) })) {
		while (flight_events_step(&events) > 0)
			;
	}
	flight_events_exit(&events);
	flight_parks_exit(&parks);
	g_free(failure_take());
	return 0;
}
