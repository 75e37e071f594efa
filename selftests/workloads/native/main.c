// SPDX-License-Identifier: GPL-2.0-only
/*
 * main SECONDS [WORD...] runs split(), after doing what each word says:
 *   thread   work in a second thread
 *   huge     move the code around split() to anonymous memory of whole huge pages
 *   other    the same, but put other bytes after split()'s own pages
 *   unfilled the same, but leave gaps of zeros there, as a copy does that is still under way
 *   wait     say "ready", and wait for a line
 */

#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "split.h"

#define HUGE_PAGE (2UL << 20)
#define KEPT (16UL << 10)

static double seconds;

/* The build has put split() at the start of a huge page, and this function outside that page. */
static void move_code(const char *how)
{
	char *code = (char *)((uintptr_t)split & -HUGE_PAGE);
	char *copy = malloc(HUGE_PAGE);

	if (!copy)
		abort();
	memcpy(copy, code, HUGE_PAGE);
	if (!strcmp(how, "other"))
		memset(copy + KEPT, 0xf4, HUGE_PAGE - KEPT);
	for (size_t i = KEPT; !strcmp(how, "unfilled") && i < HUGE_PAGE;
	     i += 64)
		memset(copy + i, 0, 32);
	if (mmap(code, HUGE_PAGE, PROT_READ | PROT_WRITE,
		 MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) != code)
		abort();
	madvise(code, HUGE_PAGE, MADV_HUGEPAGE);
	memcpy(code, copy, HUGE_PAGE);
	mprotect(code, HUGE_PAGE, PROT_READ | PROT_EXEC);
	free(copy);
}

static void *worker(void *unused)
{
	split(seconds);
	return NULL;
}

int main(int argc, char **argv)
{
	int in_thread = 0;
	pthread_t thread;

	seconds = strtod(argv[1], NULL);
	for (int i = 2; i < argc; i++) {
		in_thread |= !strcmp(argv[i], "thread");
		if (!strcmp(argv[i], "huge") || !strcmp(argv[i], "other") ||
		    !strcmp(argv[i], "unfilled"))
			move_code(argv[i]);
		if (!strcmp(argv[i], "wait")) {
			puts("ready");
			fflush(stdout);
			getchar();
		}
	}
	if (in_thread)
		return pthread_create(&thread, NULL, worker, NULL) ||
		       pthread_join(thread, NULL);
	split(seconds);
	return 0;
}
