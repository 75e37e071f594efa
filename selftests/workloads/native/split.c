// SPDX-License-Identifier: GPL-2.0-only
/* The tests build this file in many ways, as part of a program or as a library. Only split() is exported. */

#include <time.h>

#include "split.h"

static volatile unsigned long result;

static inline __attribute__((always_inline)) void stir(unsigned long turns)
{
	/* clang-format off */
	for (unsigned long x = 1; turns--;) result = x = x * x * x + 7; /* line of stir */
	/* clang-format on */
}

static __attribute__((noinline)) void sixty(unsigned long unit)
{
	stir(6 * unit); /* line of sixty */
}

static __attribute__((noinline)) void thirty(unsigned long unit)
{
	stir(3 * unit); /* line of thirty */
}

static __attribute__((noinline)) void ten(unsigned long unit)
{
	stir(unit); /* line of ten */
}

/* Rounds vary, or they could keep step with the sampling. */
void split(double seconds)
{
	clock_t end = clock() + (clock_t)(seconds * CLOCKS_PER_SEC);
	unsigned long unit = 0;

	while (clock() < end) {
		unit = 20000 + (unit + 4517) % 40000;
		sixty(unit);
		thirty(unit);
		ten(unit);
	}
}
