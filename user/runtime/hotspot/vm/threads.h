/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_RUNTIME_HOTSPOT_VM_THREADS_H
#define JITPROF_RUNTIME_HOTSPOT_VM_THREADS_H

#include "runtime/hotspot/vm/tables.h"

/* Reads HotSpot's Java threads and the owners of its monitors. A thread is the address of its JavaThread. */

typedef bool hotspot_thread_fn(const struct hotspot *vm, u64 thread,
			       void *context);

/* Returns the first thread for which @matches is true, or 0. */
u64 hotspot_find_thread(const struct hotspot *vm, hotspot_thread_fn *matches,
			void *context);
/* Returns the tid that the JVM sees, or 0. */
u32 hotspot_tid_of(const struct hotspot *vm, u64 thread);

/* At most one of the two is set. */
struct monitor_owner {
	u64 thread;
	u64 java_id; /* which may be a virtual thread's */
};

/* @waiter is any ordinary thread. With it, most owners are found without a search of all threads. */
struct monitor_owner hotspot_monitor_owner(const struct hotspot *vm,
					   u64 monitor, u64 waiter,
					   bool may_search);
/* Returns the thread that runs the owner now, or 0. */
u64 hotspot_thread_of_owner(const struct hotspot *vm,
			    struct monitor_owner owner);

#endif
