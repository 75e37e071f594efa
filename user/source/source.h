/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SOURCE_SOURCE_H
#define JITPROF_SOURCE_SOURCE_H

#include "process/proc.h"
#include "source/counters.h"
#include "source/target.h"

/*
 * A source delivers samples, from the module or from perf. Functions that return int report through
 * fail().
 */

struct source;

struct source_ops {
	/* Starts sampling. A sample's tag is its counter's index in @counters. */
	int (*start)(struct source *source, const struct target *target,
		     const GArray *counters);
	/*
	 * If the counters are for whole CPUs, opens new ones on each CPU that is online now.
	 * Returns 1 if a CPU went offline meanwhile, and restart() then has to be called again.
	 */
	int (*restart)(struct source *source);
	/* Sleeps until there is much to drain, or a signal comes. Another thread may drain meanwhile. */
	void (*wait)(struct source *source, int timeout_ms);
	/* Follows each wait(), at a time when no thread drains. May be NULL. */
	void (*end_wait)(struct source *source);
	/*
	 * Emits all pending records, which @emit must not change. No record older than *@horizon is
	 * still to come.
	 */
	int (*drain)(struct source *source, record_fn *emit, void *context,
		     u64 *horizon);
	/* Asks for the registered code to be announced again. May be NULL. */
	int (*snapshot)(struct source *source);
	/* Stops sampling. The next drain is the last, and emits all losses. */
	int (*stop)(struct source *source);
	/*
	 * Compares the clock of @probe->cpu with that of CPU @home, to which the
	 * caller is pinned. Returns false if that CPU is out of reach.
	 */
	bool (*probe)(struct source *source, int home,
		      struct jitprof_probe *probe);
	void (*close)(struct source *source);
};

/* The module's counts since sampling started. */
struct source_counts {
	u64 clamps;
	u64 largest_clamp;
	u64 refusals; /* announcements of code that a limit refused */
};

struct source {
	const struct source_ops *ops;
	enum journal_source kind;
	u32 max_frames;
	bool user_only; /* known once sampling has started */
	struct source_counts counts; /* as of the last drain */
};

/* The highest rate that either source is asked for. */
#define SOURCE_HZ_MAX (1000000000 / JITPROF_PERIOD_MIN_NS)

#define SOURCE_AUTO 0

int source_parse(const char *name, enum journal_source *ret);
/* With @for_stacks, the source's counters may copy stacks, and its rings are larger. */
int source_open(enum journal_source wanted, bool for_stacks,
		struct source **ret, char **why_not_module);

int module_source_open(bool for_stacks, struct source **ret);
struct source *perf_source_open(bool for_stacks);

#endif /* JITPROF_SOURCE_SOURCE_H */
