// SPDX-License-Identifier: GPL-2.0-only
/*
 * A JIT that compiles on one CPU, runs on another, and has only one address.
 * Usage: reuse library|STYLE COMPILING_CPU RUNNING_CPU CPU_SECONDS
 *
 * It announces code through libjitprof, or in a jitdump of its own; see
 * lib/writer.h for the styles. Function jit_N is only ever run from caller_M,
 * where M is N modulo 16. So a sample's own stack tells whether its name is
 * right, whatever the clocks say.
 */

#include <jitprof.h>
#include <pthread.h>
#include <semaphore.h>
#include <string.h>
#include <sys/mman.h>

#include "base/clock.h"
#include "lib/check.h"
#include "lib/writer.h"

#define TURN (10 * NSEC_PER_MSEC)
#define LOOPS 100000

#ifdef __aarch64__
/* 1: subs w0, w0, 1; b.ne 1b; ret. The link register has enter(), below caller_M. */
static const u32 loop[] = { 0x71000400, 0x54ffffe1, 0xd65f03c0 };
#else
/*
 * 1: dec edi; jnz 1b; ret. It has no frame, so it hides enter() from a walk of
 * the frame pointers, and at every instruction the next frame is caller_M.
 */
static const u8 loop[] = { 0xff, 0xcf, 0x75, 0xfc, 0xc3 };
#endif

static u8 *code;
static sem_t compiled, has_run;
static int turns;

/* Each goes on after its call, which keeps its frame and its own identity. */
__attribute__((noinline)) static void enter(void)
{
	((void (*)(int))code)(LOOPS);
	__asm__ volatile("");
}

#define CALLER(m)                                              \
	__attribute__((noinline)) static void caller_##m(void) \
	{                                                      \
		enter();                                       \
		__asm__ volatile("" : : "r"(m));               \
	}
#define CALLER_NAME(m) caller_##m,
/* clang-format off */
#define EACH(f) f(0) f(1) f(2) f(3) f(4) f(5) f(6) f(7) \
	f(8) f(9) f(10) f(11) f(12) f(13) f(14) f(15)
/* clang-format on */

EACH(CALLER)
static void (*const callers[])(void) = { EACH(CALLER_NAME) };

static void pin(const char *cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(atoi(cpu), &set);
	CHECK(!sched_setaffinity(0, sizeof(set), &set));
}

static void *run(void *cpu)
{
	pin(cpu);
	for (int n = 0; n < turns; n++) {
		u64 end;

		sem_wait(&compiled);
		end = clock_ns(CLOCK_THREAD_CPUTIME_ID) + TURN;
		while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < end)
			callers[n % ARRAY_SIZE(callers)]();
		sem_post(&has_run);
	}
	return NULL;
}

static void compile(struct jitprof *jp, int n)
{
	char name[32];
	struct jitprof_code load = { sizeof(load), name, code, sizeof(loop) };

	snprintf(name, sizeof(name), "jit_%d", n);
	memcpy(code, loop, sizeof(loop));
	__builtin___clear_cache((char *)code, (char *)code + sizeof(loop));
	if (jp)
		CHECK(!jitprof_load(jp, &load));
	else
		writer_load(name, code, sizeof(loop));
}

int main(int argc, char **argv)
{
	struct jitprof *jp = NULL;
	pthread_t runner;

	code = mmap(NULL, sizeof(loop), PROT_READ | PROT_WRITE | PROT_EXEC,
		    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	CHECK(argc == 5 && code != MAP_FAILED);
	turns = (int)(strtod(argv[4], NULL) * NSEC_PER_SEC / TURN);
	if (!strcmp(argv[1], "library"))
		CHECK(!jitprof_open(&jp));
	else
		writer_open(argv[1]);

	sem_init(&compiled, 0, 0);
	sem_init(&has_run, 0, 0);
	CHECK(!pthread_create(&runner, NULL, run, argv[3]));
	pin(argv[2]);
	for (int n = 0; n < turns; n++) {
		compile(jp, n);
		sem_post(&compiled);
		sem_wait(&has_run);
	}
	pthread_join(runner, NULL);
	jitprof_close(jp);
	return 0;
}
