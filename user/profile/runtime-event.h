/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PROFILE_RUNTIME_EVENT_H
#define JITPROF_PROFILE_RUNTIME_EVENT_H

#include "profile/profile.h"
#include "protocol/runtime-event.h"

/*
 * A runtime's event, with its names resolved; protocol/runtime-event.h says what each kind has. Pauses,
 * collections and deoptimizations lie at least partly in the profile's time. The other kinds may be from before.
 */

/* These flags are added by naming. The first is for a refusal of what the runtime can never give. */
#define RUNTIME_NEVER (1U << 31)
/* The refusal is of what only -e jit would have asked for. */
#define RUNTIME_NOT_ASKED (1U << 30)
/* The safepoint has a collection's pause in it, or the collection's pause lies in a safepoint. */
#define RUNTIME_OVERLAPS (1U << 29)

struct runtime_event {
	u64 time;
	u64 duration;
	u64 id;
	enum runtime_event_kind kind;
	u32 flags;
	union runtime_numbers numbers;
	const struct thread
		*thread; /* the process's first, if the runtime does not tell */
	const char *subject;
	const char *object;
	const char *reason;
	const char *detail;

	/* The compiled code that the event is about, as its load has it; or NULL */
	const struct code *code;
	/* For a deoptimization: where it happened, or NULL */
	const struct frame *place;
	/*
	 * For a compilation or an inlining decision: the subject and the object. Most such functions have no
	 * samples, so these two frames are in none of the profile's tables. Compare them by their labels.
	 */
	const struct frame *method;
	const struct frame *callee;
};

/* Whether the program was stopped for the event's duration. No two such events cover the same stop. */
static inline bool runtime_event_is_pause(const struct runtime_event *event)
{
	return event->kind == RUNTIME_SAFEPOINT ||
	       (event->kind == RUNTIME_COLLECTION_PAUSE &&
		!(event->flags & RUNTIME_OVERLAPS));
}

static inline bool pause_is_for_collection(const struct runtime_event *pause)
{
	return pause->kind == RUNTIME_COLLECTION_PAUSE ||
	       pause->flags & RUNTIME_OVERLAPS;
}

/* Whether an event belongs in a profile that lasts from @start to @end. */
static inline bool runtime_event_belongs(const struct runtime_event *event,
					 u64 start, u64 end)
{
	if (runtime_kind_is_momentary(event->kind) &&
	    event->time + event->duration < start)
		return false;
	return event->time < end || event->kind == RUNTIME_REFUSAL;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): @each is declared here */
#define profile_for_each_runtime_event(of, each)                            \
	for (const struct runtime_event *                                   \
		     each = (const void *)(of)->runtime_events->data,       \
		    *end_ = each ? each + (of)->runtime_events->len : NULL; \
	     each != end_; each++)
/* NOLINTEND(bugprone-macro-parentheses) */

#endif
