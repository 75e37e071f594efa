/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_JOURNAL_RUNTIME_EVENT_H
#define JITPROF_JOURNAL_RUNTIME_EVENT_H

#include "protocol/runtime-event.h"

/* Builds and takes apart the records of type JOURNAL_RUNTIME_EVENT. */

/* In the order of enum runtime_text */
struct runtime_texts {
	const char *subject;
	const char *object;
	const char *reason;
	const char *detail;
};

/* @head needs only the time of its struct jitprof_record. A text may be NULL. Free the result with g_free(). */
struct runtime_event_record *runtime_event_create(
	const struct runtime_event_record *head, struct runtime_texts texts);
/* A text that is missing is "". */
struct runtime_texts runtime_event_texts(
	const struct runtime_event_record *record);

/* Takes the events that a runtime's own are turned into. Neither argument lasts beyond the call. */
typedef void runtime_event_fn(void *context, struct runtime_event_record *head,
			      struct runtime_texts texts);

#endif
