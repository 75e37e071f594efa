/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PROFILE_EVENT_H
#define JITPROF_PROFILE_EVENT_H

#include <glib.h>

#include "base/types.h"

/*
 * The events that a profile's samples measure, such as CPU time, allocations or a tracepoint, and
 * the states that a sampled thread can be in.
 */

enum thread_state {
	STATE_RUNNING,
	STATE_PREEMPTED, /* it could run, but has no CPU */
	STATE_SLEEPING,
	STATE_UNINTERRUPTIBLE,
	STATE_UNMOUNTED, /* a virtual thread has left its carrier */
	STATE_PINNED, /* a virtual thread sleeps, and keeps its carrier */
	STATES
};

extern const char *const thread_state_names[STATES];

/* A field in a tracepoint's raw data. */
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
	/*
	 * A dynamic field holds the size and the offset of its value. If the field is also
	 * relative, the offset counts from the end of the field.
	 */
	bool is_dynamic;
	bool is_relative;
};

struct event {
	u32 id;
	char *name; /* clean text */
	bool is_cpu; /* it measures CPU time: a clock, or cycles */
	bool is_time; /* its weights are nanoseconds, and not occurrences */
	/* Samples of these two kinds concern an object, whose class is the leaf frame. */
	bool is_allocation; /* its weights are bytes */
	bool is_contention;
	bool is_live; /* with @is_allocation: it has only the objects that are alive at the end */
	bool has_clock;
	bool excludes_user; /* these two are for perf's modifiers :k and :u */
	bool excludes_kernel;
	bool has_waits; /* some of its samples are of threads that are off their CPUs */
	/* Its samples differ in weight, so outputs add up weights instead of counting */
	bool is_uneven;
	/* Another tool's file may have only counts or only weights. The other is then no measure. */
	bool lacks_counts;
	bool lacks_weights;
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
/* Returns an event with only those flags that a name such as "cpu-clock:u" or "cycles" implies. */
struct event event_by_name(const char *name);

/* Returns the unit of the weights of an event that does not measure time. */
static inline const char *event_unit(const struct event *event)
{
	return event->is_allocation ? "bytes" : "events";
}

static inline bool event_is_plain(const struct event *event)
{
	return event->is_cpu && !event->has_waits;
}

/* Whether CPU time is the only event. Outputs then need not name the event. */
static inline bool events_are_plain(const GPtrArray *events)
{
	const struct event *event = events->pdata[0];

	return events->len == 1 && event_is_plain(event) &&
	       !event->excludes_user && !event->excludes_kernel;
}

#endif
