/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_BASE_THREAD_H
#define JITPROF_BASE_THREAD_H

#include <glib.h>
#include <signal.h>

/* Signals are for the main thread, whose waits they end. May return NULL. */
static inline GThread *thread_start(const char *name, GThreadFunc run,
				    void *context)
{
	sigset_t all, old;
	GThread *thread;

	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &old);
	thread = g_thread_try_new(name, run, context, NULL);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	return thread;
}

#endif /* JITPROF_BASE_THREAD_H */
