// SPDX-License-Identifier: GPL-2.0-only
/*
 * Starts and ends threads without pause, each of which spins in brief(), while
 * one spins in lasting(). It creates the file "ready" when under way.
 */

#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>

#include "base/clock.h"
#include "lib/check.h"

#define STARTERS 4

#define SPIN(turns)                                 \
	for (volatile long i = 0; i < (turns); i++) \
	continue

/* A thread that ends within its first period is never sampled. */
static void *brief(void *nanoseconds)
{
	while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < (uintptr_t)nanoseconds)
		SPIN(20000);
	return NULL;
}

static void *lasting(void *unused)
{
	SPIN(1L << 40);
	return NULL;
}

static void *start_threads(void *unused)
{
	pthread_t thread;

	for (uintptr_t i = 0;; i++) {
		uintptr_t life = i % 4 ? 0 : 5 * NSEC_PER_MSEC;

		CHECK(!pthread_create(&thread, NULL, brief, (void *)life));
		pthread_join(thread, NULL);
	}
	return NULL;
}

int main(void)
{
	pthread_t thread;

	for (int i = 0; i < STARTERS; i++)
		CHECK(!pthread_create(&thread, NULL, start_threads, NULL));
	CHECK(!pthread_create(&thread, NULL, lasting, NULL));
	CHECK(creat("ready", 0644) >= 0);
	return pthread_join(thread, NULL);
}
