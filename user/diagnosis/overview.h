/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_DIAGNOSIS_OVERVIEW_H
#define JITPROF_DIAGNOSIS_OVERVIEW_H

#include "profile/runtime-event.h"

/* Where a profile's CPU time went by kind of code, and what each runtime's events add up to. */

struct tally_of_time {
	u64 count;
	u64 time;
};

struct pauses {
	struct tally_of_time tally;
	const struct runtime_event *longest; /* or NULL */
	u64 counted; /* the part of their time that counts for their share */
};

struct warm_up {
	u64 length;
	bool is_over;
	/* The samples after it or, if it is not over, in the last quarter; and those of them that are cold */
	u64 later;
	u64 later_cold;
};

/* One process whose runtime has tiers. */
struct process_overview {
	const struct thread *thread; /* any of its threads */
	u64 samples;
	u64 kinds[KINDS];
	struct warm_up warm_up; /* set by warm_ups_measure() */

	/* For each topic, how much of the profile's time it was watched for, and since when */
	u64 watched[NR_TOPICS];
	u64 watched_since[NR_TOPICS];
	GPtrArray *
		refusals; /* of struct runtime_event, each with a reason of its own */
	/* Where each thread has pauses of its own, these are those of the thread with the most. */
	struct pauses pauses;
	bool pauses_are_of_one_thread;
	struct tally_of_time collections; /* the time is that of their pauses */
	u64 deopts;
	u64 routine_deopts; /* among those */
	u64 decisions;
};

struct overview {
	const struct profile *profile;
	const struct event *event; /* the one that measures CPU time, or NULL */
	u64 samples;
	u64 kinds[KINDS];
	GPtrArray *processes; /* the busiest first */
	GHashTable *by_pid;
};

void overview_init(struct overview *overview, const struct profile *profile);
void overview_exit(struct overview *overview);

/* Whether @trace's samples are CPU time. */
static inline bool overview_counts(const struct overview *overview,
				   const struct trace *trace)
{
	return trace->event == overview->event && trace->state == STATE_RUNNING;
}

/* Returns NULL for a process without a runtime that has tiers, or without samples. */
static inline struct process_overview *overview_of(
	const struct overview *overview, const struct thread *thread)
{
	return g_hash_table_lookup(overview->by_pid,
				   GUINT_TO_POINTER(thread->pid));
}

static inline u64 overview_watched(const struct process_overview *process,
				   u32 topic)
{
	return process->watched[__builtin_ctz(topic)];
}

#endif
