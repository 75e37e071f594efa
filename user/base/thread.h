/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_BASE_THREAD_H
#define JITPROF_BASE_THREAD_H

#include <glib.h>

/*
 * Starts a helper thread, or returns NULL if no thread can be created. The new thread blocks
 * all signals, because signals must interrupt the main thread's waits.
 *
 * The child of a fork inherits the locks that other threads hold, and waits for them forever. A
 * thread takes locks while it starts, so this function returns only when @run is about to be
 * called. If the reader may fork while @run is running, @run must take no lock and allocate
 * nothing.
 */
GThread *thread_start(const char *name, GThreadFunc run, void *context);

#endif /* JITPROF_BASE_THREAD_H */
