// SPDX-License-Identifier: GPL-2.0-only
/*
 * Built as C and as C++, without frame pointers. Usage: bare SECONDS [DEPTH]
 * With DEPTH it spins below that many calls, each of more than 100 bytes.
 */

#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>
#include <time.h>

#define APART __attribute__((noipa)) /* NOLINT: it is GCC's */
#define INLINED static inline __attribute__((always_inline))
#define COUNT 2000

static volatile unsigned long sink;

INLINED void stir(void)
{
	sink = sink * 31 + 7; /* in stir */
}

static APART void spin(int turns)
{
	while (turns--)
		stir(); /* in spin */
}

static APART int compare(const void *a, const void *b)
{
	spin(3);
	return *(const int *)a - *(const int *)b;
}

static APART void sort(void)
{
	int numbers[COUNT];

	for (int i = 0; i < COUNT; i++)
		numbers[i] = i * 7919 % COUNT;
	qsort(numbers, COUNT, sizeof(*numbers), compare);
	sink += numbers[0];
}

static APART void on_alarm(int signal)
{
	spin(200000);
	sink++;
}

/* Mostly in the vDSO. */
static APART void read_clock(void)
{
	struct timespec now;

	for (int i = 0; i < 3000; i++)
		clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static APART void descend(int depth)
{
	volatile char room[100];

	room[0] = 0;
	if (depth > 1)
		descend(depth - 1);
	else
		spin(3000000);
	sink += room[0];
}

int main(int argc, char **argv)
{
	struct itimerval often = { { 0, 7300 }, { 0, 7300 } };
	/* In a guest on a busy host, starting alone can take half a second of CPU time. */
	double end = (double)clock() + strtod(argv[1], NULL) * CLOCKS_PER_SEC;

	while (argc > 2 && (double)clock() < end)
		descend((int)strtol(argv[2], NULL, 10));

	signal(SIGALRM, on_alarm);
	setitimer(ITIMER_REAL, &often, NULL);
	while ((double)clock() < end) {
		sort();
		read_clock();
	}
	signal(SIGALRM, SIG_IGN);
	return 0;
}
