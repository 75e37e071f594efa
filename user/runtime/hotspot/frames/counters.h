/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_FRAMES_COUNTERS_H
#define JITPROF_RUNTIME_HOTSPOT_FRAMES_COUNTERS_H

#include <glib.h>
#include <sys/types.h>

#include "runtime/hotspot/vm/tables.h"

/*
 * Finds the counts that show whether a JVM may have unloaded classes or freed code. Most are those
 * that it keeps for jstat, which a JVM with -XX:-UsePerfData lacks.
 */

/* The addresses of 8-byte values, or 0 for one that the JVM lacks. */
struct jvm_counters {
	u64 unloaded_classes;
	u64 safepoints;
	/* The pauses of the collections that cover the whole heap: full ones, and concurrent ones */
	u64 major_pauses[2];
	u64 major_pause_ends[2]; /* when the last of each kind ended */
};

/*
 * What a JVM had done by @time. This is read without the JVM's tables, so that those need not be
 * read before sampling begins. A count that could not be read is 0, as it was when the JVM began.
 */
struct jvm_history {
	u64 time;
	u64 unloaded_classes;
	u64 safepoints;
	u64 major_pauses;
	u64 sweeper_activity;
};

struct jvm_history jvm_history_read(u32 pid);
/* Returns the contents of the file of counters, which are empty if the JVM has none. */
GByteArray *jvm_counters_copy(pid_t pid);

/* Returns since when a count has had @value, which is from @history. */
static inline u64 jvm_history_since(const struct jvm_history *history,
				    u64 value)
{
	return value ? history->time : 0;
}

/* Returns a descriptor of the statistics of the thread that frees code in JDK 9 to 19, or -1. */
int jvm_sweeper_open(u32 pid);
/* Returns a number that rises whenever that thread runs, or 0 if it cannot be read. */
u64 jvm_sweeper_activity(int fd);

struct jvm_counters jvm_counters_find(const struct hotspot *vm);
/*
 * Returns the address of the count of all collections that have begun, which stands in for those
 * counters; or 0. Its width is that of HS_HEAP_COLLECTIONS.
 */
u64 jvm_count_of_collections(const struct hotspot *vm);

#endif
