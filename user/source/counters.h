/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SOURCE_COUNTERS_H
#define JITPROF_SOURCE_COUNTERS_H

#include <glib.h>
#include <linux/perf_event.h>

#include "journal/writer.h"

/*
 * A counter is one thing for a source to sample. An event that -e names is one counter, or two for
 * "wall".
 */
struct counter {
	char *name; /* the name of the counter's event */
	enum journal_event_kind kind;
	u32 type;
	u64 config;
	u64 period;
	char *format; /* a tracepoint's, or NULL */
	bool copies_stack;
	u32 flags; /* as in struct journal_event */
};

#define COUNTERS_MAX 256

struct periods {
	u64 clock; /* in nanoseconds */
	u64 count; /* for other events; 0 for each event's default */
};

GArray *counters_create(void);
int counters_parse(GArray *counters, const char *names, struct periods periods,
		   bool *runtime_events);
bool counters_have(const GArray *counters, enum journal_event_kind kind);
/* Returns the SAMPLED_* of protocol/runtime-sample.h. */
u32 counters_sampled_by_runtimes(const GArray *counters);
void counters_write(const GArray *counters, const char *trace_page, u64 time,
		    struct journal_writer *journal);

bool counters_copy_stacks(const GArray *counters);
bool counters_all_copy_stacks(const GArray *counters);
/* The options of protocol/agent-log.h, without the directory. Free them with g_free(). */
char *counters_agent_options(const GArray *counters, bool with_module,
			     bool runtime_events);
bool counter_is_in_kernel(const struct counter *counter);
bool counter_excludes(const struct counter *counter,
		      const struct jitprof_sample_record *sample);

#endif
