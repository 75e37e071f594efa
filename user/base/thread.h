/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_BASE_THREAD_H
#define JITPROF_BASE_THREAD_H

#include <glib.h>

/*
 * Signals are for the main thread, whose waits they end, so the new thread blocks them all.
 * Returns NULL if there can be no thread.
 *
 * The child of a fork inherits the locks that other threads hold, and waits for them forever.
 * A thread takes locks while it starts, so this returns only when @run is about to be called.
 * If the reader may fork while @run is at work, @run must take no lock and allocate nothing.
 */
GThread *thread_start(const char *name, GThreadFunc run, void *context);

#endif /* JITPROF_BASE_THREAD_H */
