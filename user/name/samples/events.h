/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_SAMPLES_EVENTS_H
#define JITPROF_NAME_SAMPLES_EVENTS_H

#include "journal/reader.h"
#include "profile/event.h"

/* Makes a profile's events from the journal's descriptions of what was sampled. */

/* The meaning of the tag in a sample record. Several tags may belong to one event. */
struct tag {
	const struct event
		*event; /* NULL if it has been refused; see name/refusals.h */
	enum journal_event_kind kind;
};

/* Returns a journal's events, and fills @tags with a struct tag for each tag number. */
GPtrArray *recorded_events(const struct journal *journal, GPtrArray *tags);

#endif
