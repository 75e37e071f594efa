// SPDX-License-Identifier: GPL-2.0-only
/* Announces many small functions of different names, and runs none. Usage: loads COUNT */

#include <jitprof.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "lib/check.h"

#define SIZE 64

int main(int argc, char **argv)
{
	size_t count = argc > 1 ? strtoul(argv[1], NULL, 10) : 1;
	char *code = mmap(NULL, count * SIZE, PROT_READ | PROT_EXEC,
			  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct jitprof *profiler;

	CHECK(code != MAP_FAILED && !jitprof_open(&profiler));
	for (size_t i = 0; i < count; i++) {
		char name[32];
		struct jitprof_code load = { sizeof(load), name,
					     code + i * SIZE, SIZE,
					     .tier = "optimized" };

		snprintf(name, sizeof(name), "function_%zu", i);
		CHECK(!jitprof_load(profiler, &load));
	}
	jitprof_close(profiler);
	return 0;
}
