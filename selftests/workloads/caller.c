// SPDX-License-Identifier: GPL-2.0-only
/*
 * Generated code that calls the kernel: jit_outer calls jit_inner, which makes one
 * system call.
 *
 *   caller seek COUNT     lseek(77, -1000 - i, 1), for each i below COUNT
 *   caller nap SECONDS    sleeps for 70% of the time, and spins for the rest
 *   caller touch COUNT    writes to that many new pages, from touch()
 *   caller vfork          waits for a child, in state D, for 0.2 s
 */

#include <jitprof.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "lib/check.h"

#define INNER 16
#define NAP (35 * NSEC_PER_MSEC)

/* clang-format off */
static const u8 template[] = {
	/* push rbp; mov rbp, rsp; call inner; pop rbp; ret */
	0x55, 0x48, 0x89, 0xe5, 0xe8, INNER - 9, 0, 0, 0, 0x5d, 0xc3,
	/* push rbp; mov rbp, rsp; mov eax, ecx; syscall; pop rbp; ret */
	[INNER] = 0x55, 0x48, 0x89, 0xe5, 0x89, 0xc8, 0x0f, 0x05, 0x5d, 0xc3,
};
/* clang-format on */

static long (*call)(long first, long second, long third, long number);

static struct jitprof *compile(void)
{
	u8 *code = mmap(NULL, sizeof(template),
			PROT_READ | PROT_WRITE | PROT_EXEC,
			MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct jitprof_code outer = { sizeof(outer), "jit_outer", code, INNER };
	struct jitprof_code inner = { sizeof(inner), "jit_inner", code + INNER,
				      sizeof(template) - INNER };
	struct jitprof *jp;

	CHECK(code != MAP_FAILED && !jitprof_open(&jp));
	memcpy(code, template, sizeof(template));
	CHECK(!jitprof_load(jp, &outer) && !jitprof_load(jp, &inner));
	call = (typeof(call))code;
	return jp;
}

/* It spins for as long as it takes to make up for a sleep that overran. */
static void nap(u64 length)
{
	u64 start = monotonic_ns(), slept = 0;

	while (monotonic_ns() < start + length) {
		struct timespec time = { .tv_nsec = NAP };
		u64 before = monotonic_ns();

		call((long)&time, 0, 0, SYS_nanosleep);
		slept += monotonic_ns() - before;
		while (monotonic_ns() < start + slept * 10 / 7)
			;
	}
}

__attribute__((noinline)) static void touch(long pages)
{
	long size = getpagesize();
	volatile char *memory = mmap(NULL, pages * size, PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	CHECK(memory != MAP_FAILED);
	madvise((void *)memory, pages * size, MADV_NOHUGEPAGE);
	for (long i = 0; i < pages; i++)
		memory[i * size] = 1;
}

static int sleep_a_little(void *unused)
{
	return usleep(200000);
}

int main(int argc, char **argv)
{
	static char stack[1 << 16] __attribute__((aligned(16)));
	struct jitprof *jp = compile();
	long count = argc > 2 ? atol(argv[2]) : 0;

	CHECK(argc > 1);
	for (long i = 0; !strcmp(argv[1], "seek") && i < count; i++)
		call(77, -1000 - i, SEEK_CUR, SYS_lseek);
	if (!strcmp(argv[1], "nap"))
		nap(count * NSEC_PER_SEC);
	if (!strcmp(argv[1], "touch"))
		touch(count);
	if (!strcmp(argv[1], "vfork"))
		CHECK(clone(sleep_a_little, stack + sizeof(stack),
			    CLONE_VFORK | SIGCHLD, NULL) > 0);
	jitprof_close(jp);
	return 0;
}
