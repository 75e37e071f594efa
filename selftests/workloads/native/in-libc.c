// SPDX-License-Identifier: GPL-2.0-only
/* A split() whose three functions spend their time in the C library, in sorting, printing and allocating. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "split.h"

#define WORDS 16
#define WORD_SIZE 32

static volatile double result;

static int compare(const void *a, const void *b)
{
	return strcmp(a, b) < 0 ? -1 : 1;
}

static inline __attribute__((always_inline)) void stir(int turns)
{
	while (turns--) {
		char(*words)[WORD_SIZE] = calloc(WORDS, WORD_SIZE);

		for (int i = 0; words && i < WORDS; i++)
			snprintf(words[i], WORD_SIZE, "%g %d",
				 i * 7 % WORDS / 3.0, i);
		if (!words)
			abort();
		qsort(words, WORDS, WORD_SIZE, compare);
		result = strtod(words[3], NULL);
		free(words);
	}
}

static __attribute__((noinline)) void sixty(int unit)
{
	stir(6 * unit);
}

static __attribute__((noinline)) void thirty(int unit)
{
	stir(3 * unit);
}

static __attribute__((noinline)) void ten(int unit)
{
	stir(unit);
}

/* perf's copy of a stack ends at the first page that was never written, and printf() has large buffers. */
static __attribute__((noinline)) void touch_stack(void)
{
	volatile char pages[32 << 10];

	for (size_t i = 0; i < sizeof(pages); i += 1024)
		pages[i] = 0;
}

void split(double seconds)
{
	clock_t end = clock() + (clock_t)(seconds * CLOCKS_PER_SEC);
	int unit = 0;

	touch_stack();
	while (clock() < end) {
		unit = 5 + (unit + 3) % 11;
		sixty(unit);
		thirty(unit);
		ten(unit);
	}
}
