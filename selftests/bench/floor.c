// SPDX-License-Identifier: GPL-2.0-only
/*
 * What the floor costs on this machine's cores: the steps of jitprof_clock_stamp(), in user
 * space. Usage: floor STAMPS. Prints lines of "WHAT NANOSECONDS", for each stamp:
 *
 *   clock      one reading of the clock, which perf's sample has too
 *   alone      the line stays in one core's cache
 *   contended  two cores stamp without a pause; the time between any two stamps
 *   turn       two cores take turns to read the line and then write it, as a stamp does
 */

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "../kernel/lib/client.h"

static struct {
	_Alignas(128) _Atomic u64 value;
} line;
static u64 count;

static void read_clock(int cpu)
{
	for (u64 i = 0; i < count; i++)
		monotonic_ns();
}

static void stamp(int cpu)
{
	for (u64 i = 0; i < count; i++) {
		u64 seen, first, second, time;

		atomic_thread_fence(memory_order_seq_cst);
		seen = atomic_load_explicit(&line.value, memory_order_relaxed);
		first = monotonic_ns();
		second = monotonic_ns();
		time = MAX(seen + 1, MIN(first, second));
		while (seen < time &&
		       !atomic_compare_exchange_weak(&line.value, &seen, time))
			;
		atomic_thread_fence(memory_order_seq_cst);
	}
}

static void take_turns(int cpu)
{
	for (u64 turn = cpu; turn < 2 * count; turn += 2) {
		while (atomic_load(&line.value) != turn)
			;
		atomic_store(&line.value, turn + 1);
	}
}

static void *work_on_second(void *work)
{
	pin_to(1);
	((void (*)(int))work)(1);
	return NULL;
}

static void report(const char *name, void (*work)(int), int cpus)
{
	u64 start = monotonic_ns();
	pthread_t second = 0;

	line.value = 0;
	if (cpus > 1)
		EXPECT(pthread_create(&second, NULL, work_on_second, work), ==,
		       0);
	work(0);
	if (cpus > 1)
		pthread_join(second, NULL);
	printf("%s %.1f\n", name,
	       (double)(monotonic_ns() - start) / (double)(count * cpus));
}

int main(int argc, char **argv)
{
	count = argc > 1 ? atoi(argv[1]) : 1000000;
	EXPECT(cpus_allowed(), >, 1);
	pin_to(0);
	report("clock", read_clock, 1);
	report("alone", stamp, 1);
	report("contended", stamp, 2);
	report("turn", take_turns, 2);
	return 0;
}
