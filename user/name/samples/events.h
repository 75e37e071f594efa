/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_SAMPLES_EVENTS_H
#define JITPROF_NAME_SAMPLES_EVENTS_H

#include "journal/reader.h"
#include "profile/event.h"

/* What the samples of one tag are. */
struct tag {
	const struct event *event;
	enum journal_event_kind kind;
};

/* Returns a journal's events, and fills @tags with a struct tag for each. */
GPtrArray *recorded_events(const struct journal *journal, GPtrArray *tags);

#endif
