// SPDX-License-Identifier: GPL-2.0-only
/* A JIT for either word size, which loads "first" and "second" at one address. */

#include <jitprof.h>
#include <string.h>
#include <sys/mman.h>

#include "lib/check.h"
#include "lib/stint.h"

/* mov ecx, 0x100000; 1: dec ecx; jnz 1b; ret */
static const u8 loop[] = { 0xb9, 0, 0, 0x10, 0, 0xff, 0xc9, 0x75, 0xfc, 0xc3 };

__attribute__((noinline)) static void run(void (*code)(void))
{
	struct stint stint = stint_begin(NSEC_PER_SEC / 5);

	while (!stint_is_over(stint))
		code();
}

int main(void)
{
	static const struct jitprof_line line = { .line = 7,
						  .file = "source.txt" };
	void *buffer = mmap(NULL, sizeof(loop),
			    PROT_READ | PROT_WRITE | PROT_EXEC,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct jitprof_code code = {
		.size = sizeof(code),
		.start = buffer,
		.length = sizeof(loop),
		.lines = &line,
		.nr_lines = 1,
	};
	struct jitprof *jp;

	CHECK(buffer != MAP_FAILED && !jitprof_open(&jp));
	memcpy(buffer, loop, sizeof(loop));
	for (int i = 0; i < 2; i++) {
		code.name = i ? "second" : "first";
		CHECK(!jitprof_load(jp, &code));
		run(buffer);
	}
	jitprof_close(jp);
	return 0;
}
