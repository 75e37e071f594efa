// SPDX-License-Identifier: GPL-2.0-only
/*
 * Threads that are all runnable at once. Usage: crowd THREADS SECONDS [KIB]
 * Each spins below KIB calls of about a kilobyte each, or 4 by default. The
 * program ends when they have used SECONDS of CPU time together.
 */

#include <pthread.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#include "lib/check.h"

#define APART __attribute__((noipa)) /* NOLINT: it is GCC's */

static pthread_barrier_t all_exist;
static volatile sig_atomic_t is_over;
static int depth;

static APART void spin(void)
{
	while (!is_over)
		;
}

static void on_timer(int number)
{
	is_over = 1;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static APART void descend(int calls)
{
	volatile char room[1000];

	room[0] = 0;
	if (calls > 1)
		descend(calls - 1);
	else
		spin();
	room[0]++;
}

static void *work(void *unused)
{
	pthread_barrier_wait(&all_exist);
	descend(depth);
	return NULL;
}

int main(int argc, char **argv)
{
	int count = argc > 2 ? atoi(argv[1]) : 0;
	pthread_attr_t attributes;
	struct itimerval timer = { 0 };
	pthread_t thread;
	long micros;

	CHECK(count > 0);
	depth = argc > 3 ? atoi(argv[3]) : 4;
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, (depth + 256UL) << 10);
	pthread_barrier_init(&all_exist, NULL, count + 1);
	for (int i = 0; i < count; i++)
		CHECK(!pthread_create(&thread, &attributes, work, NULL));
	micros = (long)(strtod(argv[2], NULL) * 1e6);
	timer.it_value = (struct timeval){ micros / 1000000, micros % 1000000 };
	signal(SIGPROF, on_timer);
	CHECK(micros > 0 && !setitimer(ITIMER_PROF, &timer, NULL));
	pthread_barrier_wait(&all_exist);
	while (!is_over)
		usleep(10000);
	return 0;
}
