/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PROFILE_EVENT_H
#define JITPROF_PROFILE_EVENT_H

#include <glib.h>

#include "base/types.h"

/* What samples are samples of. */

enum thread_state {
	STATE_RUNNING,
	STATE_PREEMPTED, /* it could run, but has no CPU */
	STATE_SLEEPING,
	STATE_UNINTERRUPTIBLE,
	STATES
};

extern const char *const thread_state_names[STATES];

/* One of a tracepoint's, in its raw data. */
struct field {
	char *name;
	enum {
		FIELD_SIGNED,
		FIELD_UNSIGNED,
		FIELD_ADDRESS,
		FIELD_TEXT,
		FIELD_BYTES,
	} kind;
	u32 offset;
	u32 size;
	/* It holds the size and the offset of its value; counted from its own end, if relative. */
	bool is_dynamic;
	bool is_relative;
};

struct event {
	u32 id;
	char *name; /* clean text */
	bool is_cpu; /* it stands for time on a CPU: a clock, or cycles */
	bool is_time; /* its weights are nanoseconds, and not occurrences */
	/* These two are of objects, whose classes are the leaves. */
	bool is_allocation; /* its weights are bytes */
	bool is_contention;
	bool has_clock;
	bool has_waits; /* some of its samples are of threads that are off their CPUs */
	bool is_uneven; /* its samples differ in weight, so outputs add those up */
	u32 type; /* this and the next two as in perf_event_attr */
	u64 config;
	u64 period;
	const char
		*format; /* a tracepoint's format file, in the journal; or "" */
	GArray *fields;
};

GPtrArray *events_create(void);
struct event *events_add(GPtrArray *events, const char *name);
const struct event *events_find(const GPtrArray *events, const char *name);

/* What a weight counts, unless that is time. */
static inline const char *event_unit(const struct event *event)
{
	return event->is_allocation ? "bytes" : "events";
}

static inline bool event_is_plain(const struct event *event)
{
	return event->is_cpu && !event->has_waits;
}

/* Whether there is nothing but time on a CPU, which goes without saying. */
static inline bool events_are_plain(const GPtrArray *events)
{
	return events->len == 1 && event_is_plain(events->pdata[0]);
}

#endif
