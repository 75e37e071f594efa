/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_LOCKS_DEADLOCKS_H
#define JITPROF_RUNTIME_HOTSPOT_LOCKS_DEADLOCKS_H

#include "journal/writer.h"
#include "process/processes.h"
#include "runtime/hotspot/locks/lock-waits.h"

/*
 * Finds the threads of a JVM that wait for each other's locks. The JVM runs on while it is read, so a cycle
 * counts only if two readings in a row agree on all of it. A zeroed struct has found nothing.
 */
struct deadlocks {
	struct lock_reader reader;
	u64 next_reading;
	GHashTable *last; /* the waits of the last reading, or NULL */
	bool was_in_doubt; /* that reading had a new cycle, so the next one comes early */
	GHashTable *told; /* the set of the threads in @records, or NULL */
	GPtrArray *
		records; /* of struct journal_deadlock, since the journal began; or NULL */
};

void deadlocks_exit(struct deadlocks *deadlocks);
/* Reads the JVM if that is due. */
void deadlocks_poll(struct deadlocks *deadlocks, const struct hotspot *vm,
		    const struct process *process);
/* Call this function when a journal ends. */
void deadlocks_write(struct deadlocks *deadlocks,
		     struct journal_writer *journal);

#endif
