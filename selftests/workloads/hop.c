// SPDX-License-Identifier: GPL-2.0-only
/*
 * A chain of short processes. Each is forked and executed on one CPU, and runs
 * on the other at once. Usage: hop COUNT
 */

#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/check.h"

static void pin(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	CHECK(!sched_setaffinity(0, sizeof(set), &set));
}

__attribute__((noinline)) static void spin(void)
{
	for (int i = 0; i < 12000000; i++)
		__asm__ volatile("");
}

int main(int argc, char **argv)
{
	int status;

	if (argc == 1) {
		pin(!sched_getcpu());
		spin();
		return 0;
	}
	for (int i = 0; i < atoi(argv[1]); i++) {
		pin(i % 2);
		if (!fork()) {
			pin(i / 2 % 2);
			_exit(execl(argv[0], argv[0], NULL));
		}
		CHECK(wait(&status) > 0 && !status);
	}
	return 0;
}
