/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_JOURNAL_RUNTIME_SAMPLE_H
#define JITPROF_JOURNAL_RUNTIME_SAMPLE_H

#include "journal/writer.h"
#include "protocol/agent-log.h"

/* Builds and checks the records of type JOURNAL_RUNTIME_SAMPLE. */

/* @head needs only the time of its struct jitprof_record. Free the result with g_free(). */
struct runtime_sample_record *runtime_sample_create(
	const struct runtime_sample_record *head, const void *frames,
	const char *text);
/* Whether @record holds its frames and its text. */
bool runtime_sample_is_sound(const struct jitprof_record *record);

/* Describes a method that the samples of @pid have, as a JOURNAL_METHOD. */
void journal_append_sampled_method(struct journal_writer *journal, u32 pid,
				   u64 time, const struct agent_method *method);

/* Returns the bit among SAMPLED_* for an event that nothing but a runtime can give, and otherwise 0. */
static inline u32 sampled_only_by_runtime(enum journal_event_kind kind)
{
	switch (kind) {
	case JOURNAL_EVENT_ALLOC:
		return SAMPLED_ALLOC;
	case JOURNAL_EVENT_LOCK:
		return SAMPLED_LOCK;
	case JOURNAL_EVENT_LIVE:
		return SAMPLED_LIVE;
	default:
		return 0;
	}
}

#endif
