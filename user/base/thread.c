// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <semaphore.h>
#include <signal.h>
#include <unistd.h>

#include "base/thread.h"

struct start {
	GThreadFunc run;
	void *context;
	sem_t has_begun;
};

static void *begin(void *argument)
{
	struct start *start = argument;
	GThreadFunc run = start->run;
	void *context = start->context;

	sem_post(&start->has_begun);
	return run(context);
}

GThread *thread_start(const char *name, GThreadFunc run, void *context)
{
	struct start start = { run, context };
	sigset_t all, old;
	GThread *thread;

	sem_init(&start.has_begun, 0, 0);
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &old);
	thread = g_thread_try_new(name, begin, &start, NULL);
	pthread_sigmask(SIG_SETMASK, &old, NULL);
	if (thread)
		TEMP_FAILURE_RETRY(sem_wait(&start.has_begun));
	sem_destroy(&start.has_begun);
	return thread;
}
