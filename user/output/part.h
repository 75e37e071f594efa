/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_PART_H
#define JITPROF_OUTPUT_PART_H

#include "profile/profile.h"

/*
 * What one request to a profile store holds: some or all of a profile's traces, with the names
 * under which a store can file their events.
 */

struct value_type {
	const char *name;
	const char *unit;
};

#define VALUE_TYPE_SAMPLES ((struct value_type){ "samples", "count" })

struct part {
	const struct profile *profile;
	GPtrArray *traces;
	const char *program; /* the name of the whole profile */
	/*
	 * By an event's id, its name in letters, digits and _ alone. Pyroscope refuses a type with
	 * a -, and takes a : for the end of the name.
	 */
	char **type_names;
	u64 wall_time; /* or 0, if it is unknown */
	u32 depth_max; /* in locations */
	u32 label_max; /* in bytes */
	bool follows; /* another part of the profile has been written before this one */
};

/* Makes a part that has the whole profile, and no limits. */
void part_init(struct part *part, const struct profile *profile);
void part_exit(struct part *part);

/* Whether the samples of @event have weights, and not only counts. */
bool part_has_weights(const struct part *part, const struct event *event);
struct value_type part_weight_type(const struct part *part,
				   const struct event *event);
/* Returns the distance between the samples of @event, and gives its type. It is never 0. */
u64 part_period(const struct part *part, const struct event *event,
		struct value_type *type);
/* Returns as much of @text as a label may have. Free the result with g_free(). */
char *part_label(const struct part *part, const char *text);

/* For a part that --split has made, which has traces of exactly one event. */
static inline const struct event *part_event(const struct part *part)
{
	return ((const struct trace *)part->traces->pdata[0])->event;
}

/* An input with neither times nor threads has a stand-in for a thread. */
static inline bool part_knows_thread(const struct part *part,
				     const struct thread *thread)
{
	return part->profile->period || thread->pid || thread->tid;
}

static inline const char *weight_unit(const struct event *event)
{
	return event->is_time	    ? "nanoseconds" :
	       event->is_allocation ? "bytes" :
				      "count";
}

#endif /* JITPROF_OUTPUT_PART_H */
