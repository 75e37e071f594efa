/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_LOCKS_LOCK_WAITS_H
#define JITPROF_RUNTIME_HOTSPOT_LOCKS_LOCK_WAITS_H

#include <glib.h>

#include "runtime/hotspot/vm/objects.h"

/*
 * Reads from a JVM's memory which of its threads wait, with no time limit, for a lock that another thread
 * has. That is a monitor, or a lock of java.util.concurrent that one thread holds alone.
 */

/* The threads are as in vm/threads.h. */
struct lock_wait_seen {
	u64 thread;
	u64 owner;
	u64 lock; /* the monitor, or the object that the thread is parked on */
	bool is_monitor;
};

/* A zeroed reader is ready for lock_reader_prepare(). */
struct lock_reader {
	struct hotspot_objects objects;
	/* The offsets of fields, each 0 until it has been found */
	u32 blocker; /* these three are in java.lang.Thread */
	u32 native_thread;
	u32 holder; /* from JDK 19 on, the object that has the status */
	u32 status;
	u32 exclusive_owner;
};

void lock_reader_prepare(struct lock_reader *reader, const struct hotspot *vm);
/* Returns a new table of struct lock_wait_seen, by thread. */
GHashTable *lock_reader_read(struct lock_reader *reader);
/* Returns the signature of the lock's class, or "". Free it with g_free(). */
char *lock_reader_class(const struct lock_reader *reader,
			const struct lock_wait_seen *wait);

#endif
