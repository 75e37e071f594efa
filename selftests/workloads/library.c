// SPDX-License-Identifier: GPL-2.0-only
/*
 * Uses libjitprof in ways that the example does not.
 * Usage: library threads|fork|daemon|errors|flood|name NAME
 */

#include <errno.h>
#include <fcntl.h>
#include <jitprof.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/check.h"
#include "lib/stint.h"

#define THREADS 8
#define LOADS 2000
#define FLOOD_SIZE ((size_t)1 << 20)

/* push rbp; mov rbp, rsp; 1: dec edi; jnz 1b; pop rbp; ret */
static const u8 loop[] = { 0x55, 0x48, 0x89, 0xe5, 0xff,
			   0xcf, 0x75, 0xfc, 0x5d, 0xc3 };

static struct jitprof *jp;
static u8 *memory;

static struct jitprof_code describe(const char *name, size_t slot)
{
	return (struct jitprof_code){ sizeof(struct jitprof_code), name,
				      memory + 16 * slot, sizeof(loop) };
}

static int load(struct jitprof_code code)
{
	return jitprof_load(jp, &code);
}

static void compile(const char *name, size_t slot)
{
	memcpy(memory + 16 * slot, loop, sizeof(loop));
	CHECK(!load(describe(name, slot)));
}

static u64 run_time = 200 * NSEC_PER_MSEC;

static void run(size_t slot)
{
	struct stint stint = stint_begin(run_time);

	while (!stint_is_over(stint))
		((void (*)(int))(memory + 16 * slot))(1000000);
}

static void *compile_many(void *slot)
{
	for (int i = 0; i < LOADS; i++)
		compile("f", *(size_t *)slot);
	return NULL;
}

static void from_threads(void)
{
	pthread_t threads[THREADS];
	size_t slots[THREADS];

	for (size_t i = 0; i < THREADS; i++) {
		slots[i] = i;
		CHECK(!pthread_create(&threads[i], NULL, compile_many,
				      &slots[i]));
	}
	for (size_t i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
}

static void across_fork(void)
{
	int status;

	compile("inherited", 0);
	if (!fork()) {
		run(0);
		compile("child_only", 0);
		run(0);
		_exit(0);
	}
	compile("parent_only", 0);
	run(0);
	CHECK(wait(&status) > 0 && !status);
}

/* Closes the library's descriptor, and gets its number for a file. */
static void as_daemon(void)
{
	int fd;

	run_time *= 3;
	compile("before", 0);
	closefrom(3);
	for (int i = 0; i < 4; i++)
		fd = open("data", O_WRONLY | O_CREAT | O_APPEND, 0600);
	if (fork()) {
		wait(NULL);
		compile("parent", 0);
	} else {
		compile("child", 0);
	}
	for (; fd >= 3; fd--)
		CHECK(write(fd, "x", 1) == 1);
	run(0);
}

/* The loop is in inner(), inlined into outer(). It runs before it is announced. */
static void inlined_and_late(void)
{
	const struct jitprof_function functions[] = { { "outer", "a.x" },
						      { "inner", "b.x" } };
	const struct jitprof_frame frames[] = { { 0, 10, 3, 0 },
						{ 1, 20, 7, 1 } };
	const struct jitprof_range ranges[] = { { 4, 2 }, { 8, 0 } };
	const struct jitprof_tree tree = { functions, frames, ranges, 2, 2, 2 };
	struct jitprof_code code = describe("dead", 0);

	code.tier = "quick";
	CHECK(!load(code) && !jitprof_unload(jp, memory));
	memcpy(memory, loop, sizeof(loop));
	run_time *= 3;
	run(0);

	code.name = "outer";
	code.tree = &tree;
	code.flags = JITPROF_CODE_LATE | JITPROF_CODE_BASELINE;
	CHECK(!load(code));
}

static void errors(void)
{
	struct jitprof_line backwards[] = { { 4, 1, 0, "a" },
					    { 2, 1, 0, "a" } };
	struct jitprof_code code = describe("f", 0);
	struct rlimit small = { 4096, 4096 };

	CHECK(load(describe("", 0)) == -EINVAL);
	code.lines = backwards;
	code.nr_lines = 2;
	CHECK(load(code) == -EINVAL);
	code = describe("f", 0);
	code.length = (size_t)1 << 30;
	CHECK(load(code) == -EMSGSIZE);
	code = describe(memset(calloc(1, 70000), 'x', 65537), 0);
	CHECK(load(code) == -ENAMETOOLONG);
	free((void *)code.name);
	code.size = 8;
	CHECK(load(code) == -EINVAL);
	code = describe("f", 0);
	code.tree =
		&(struct jitprof_tree){ &(struct jitprof_function){ "f", "" },
					&(struct jitprof_frame){ .caller = 1 },
					NULL, 1, 1 };
	CHECK(load(code) == -EINVAL);

	CHECK(jitprof_unload(jp, memory) == -ENOENT);
	compile("evicted", 0);
	code = describe("f", 0);
	code.start = memory + 1;
	CHECK(!load(code));
	CHECK(jitprof_move(jp, memory, memory + 64) == -ENOENT);
	CHECK(!jitprof_move(jp, memory + 1, memory + 64));
	CHECK(!jitprof_unload(jp, memory + 64));

	/* A failed write kills nobody, and leaves the file whole. */
	code.length = 8192;
	CHECK(!setrlimit(RLIMIT_FSIZE, &small));
	CHECK(load(code) == (jitprof_dump_path(jp) ? -EFBIG : 0));
}

/* Overfills the module's queue while the reader, our parent, is stopped. */
static void flood(void)
{
	struct jitprof_code big = describe("big", 4);

	compile("steady", 0);
	compile("replaced", 1);
	big.length = FLOOD_SIZE;
	run_time *= 3;

	kill(getppid(), SIGSTOP);
	for (int i = 0; i < 140; i++)
		CHECK(!load(big));
	for (int i = 0; i < 20000; i++)
		compile("filler", 2);
	compile("lost", 1);
	run(1);
	compile("latest", 1);
	run(1);
	run(0);
	kill(getppid(), SIGCONT);

	/* The code must still be there when the reader takes a snapshot. */
	while (access("caught-up", F_OK))
		usleep(100000);
}

int main(int argc, char **argv)
{
	memory = mmap(NULL, 2 * FLOOD_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
		      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	CHECK(argc > 1 && memory != MAP_FAILED && !jitprof_open(&jp));

	if (!strcmp(argv[1], "threads")) {
		from_threads();
	} else if (!strcmp(argv[1], "fork")) {
		across_fork();
	} else if (!strcmp(argv[1], "daemon")) {
		as_daemon();
	} else if (!strcmp(argv[1], "inlined")) {
		inlined_and_late();
	} else if (!strcmp(argv[1], "errors")) {
		errors();
	} else if (!strcmp(argv[1], "flood")) {
		flood();
	} else {
		CHECK(argc > 2);
		compile(argv[2], 0);
		run(0);
		/* This one is never announced. */
		memcpy(memory + 16, loop, sizeof(loop));
		run(1);
	}
	jitprof_close(jp);
	return 0;
}
