// SPDX-License-Identifier: MIT
/*
 * A JIT in miniature, to show how one uses libjitprof.
 *
 * Turn after turn, it compiles "multiply by N, many times over" into the same
 * buffer, announces it as times_N and runs it. All these functions share one
 * address, so only the time of a sample tells which of them it hit. Every other
 * one is moved to a second buffer before it runs, as a garbage collector might.
 *
 * Usage: example-jit [SECONDS [SECONDS_PER_TURN]]
 *
 * For each turn it prints the name, and CLOCK_MONOTONIC before and after the
 * run, against which a profile can be checked.
 */

#include <jitprof.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

#define BUFFER_SIZE ((size_t)4096)
#define LOOPS 100000

typedef int compiled_fn(int loops);

/* The "source program", times.txt, has three lines. */
#ifdef __aarch64__
static const uint32_t template[] = {
	0xa9bf7bfd, /* stp x29, x30, [sp, -16]!  1: x = 1 */
	0x910003fd, /* mov x29, sp */
	0x52800021, /* mov w1, 1 */
	0x180000e2, /* ldr w2, N */
	0x1b027c21, /* mul w1, w1, w2            2: repeat x = x * N */
	0x71000400, /* subs w0, w0, 1 */
	0x54ffffc1, /* b.ne mul */
	0x2a0103e0, /* mov w0, w1                3: return x */
	0xa8c17bfd, /* ldp x29, x30, [sp], 16 */
	0xd65f03c0, /* ret */
	0, /*          N */
};

#define FACTOR_OFFSET 40
#define LINE_2_OFFSET 16
#define LINE_3_OFFSET 28
#else
static const unsigned char template[] = {
	0x55, /*                push rbp            1: x = 1 */
	0x48, 0x89, 0xe5, /*    mov rbp, rsp */
	0xb8, 1,    0,	  0, 0, /*    mov eax, 1 */
	0x69, 0xc0, 0,	  0, 0, 0, /* imul eax, eax, N 2: repeat x = x * N */
	0xff, 0xcf, /*          dec edi */
	0x75, 0xf6, /*          jnz imul */
	0x5d, /*                pop rbp             3: return x */
	0xc3, /*                ret */
};

#define FACTOR_OFFSET 11
#define LINE_2_OFFSET 9
#define LINE_3_OFFSET 19
#endif

static const struct jitprof_line lines[] = {
	{ .offset = 0, .line = 1, .file = "times.txt" },
	{ .offset = LINE_2_OFFSET, .line = 2, .file = "times.txt" },
	{ .offset = LINE_3_OFFSET, .line = 3, .file = "times.txt" },
};

static long long now(void)
{
	struct timespec ts;

	clock_gettime(CLOCK_MONOTONIC, &ts);
	return ts.tv_sec * 1000000000LL + ts.tv_nsec;
}

static long long nanoseconds(const char *seconds)
{
	return (long long)(strtod(seconds, NULL) * 1e9);
}

/* A real JIT would carry on without being profiled. */
static void check(int err, const char *what)
{
	if (err) {
		fprintf(stderr, "example-jit: %s: %s\n", what, strerror(-err));
		exit(1);
	}
}

static void compile(struct jitprof *jp, unsigned char *buffer, int factor,
		    const char *name)
{
	struct jitprof_code code = {
		.size = sizeof(code),
		.name = name,
		.start = buffer,
		.length = sizeof(template),
		.lines = lines,
		.nr_lines = sizeof(lines) / sizeof(lines[0]),
	};

	memcpy(buffer, template, sizeof(template));
	memcpy(buffer + FACTOR_OFFSET, &factor, sizeof(factor));

	/* After the code is written, and before anything can run it. */
	check(jitprof_load(jp, &code), "jitprof_load");
}

static void take_turn(struct jitprof *jp, unsigned char *buffer, int factor,
		      long long length)
{
	unsigned char *code = buffer;
	long long start;
	char name[32];

	snprintf(name, sizeof(name), "times_%d", factor);
	compile(jp, buffer, factor, name);

	if (factor % 2) {
		code = memcpy(buffer + BUFFER_SIZE, buffer, sizeof(template));
		check(jitprof_move(jp, buffer, code), "jitprof_move");
	}

	/* arm64 would run what its instruction cache holds from the last turn. */
	__builtin___clear_cache((char *)code, (char *)code + sizeof(template));

	start = now();
	do {
		((compiled_fn *)code)(LOOPS);
	} while (now() - start < length);
	printf("%s %lld %lld\n", name, start, now());

	/* Unloading is optional if the next load reuses the address. */
	if (factor % 2)
		check(jitprof_unload(jp, code), "jitprof_unload");
}

int main(int argc, char **argv)
{
	long long total = nanoseconds(argc > 1 ? argv[1] : "2"), end;
	long long turn = nanoseconds(argc > 2 ? argv[2] : "0.02");
	unsigned char *buffer;
	struct jitprof *jp;

	buffer = mmap(NULL, 2 * BUFFER_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
		      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (buffer == MAP_FAILED) {
		perror("example-jit: mmap");
		return 1;
	}

	setvbuf(stdout, NULL, _IOLBF, 0);
	check(jitprof_open(&jp), "jitprof_open");
	fprintf(stderr, "example-jit: announcing code to %s\n",
		jitprof_dump_path(jp) ?: "the module");

	end = now() + total;
	for (int factor = 2; now() < end; factor++)
		take_turn(jp, buffer, factor, turn);

	jitprof_close(jp);
	return 0;
}
