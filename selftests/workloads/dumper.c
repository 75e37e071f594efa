// SPDX-License-Identifier: GPL-2.0-only
/*
 * A program with a jitdump of its own, doing what might upset the preloaded
 * library. See lib/writer.h for the styles.
 * Usage: dumper STYLE SCENE; see main().
 */

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/check.h"
#include "lib/stint.h"
#include "lib/writer.h"

#define THREADS 8
#define LOADS 250
#define FD_MAX 1000

/* push rbp; mov rbp, rsp; 1: dec edi; jnz 1b; pop rbp; ret */
static const u8 loop[] = { 0x55, 0x48, 0x89, 0xe5, 0xff,
			   0xcf, 0x75, 0xfc, 0x5d, 0xc3 };

static char **arguments;
static u8 *code;

static void run(void)
{
	struct stint stint = stint_begin(NSEC_PER_SEC / 10);

	while (!stint_is_over(stint))
		((void (*)(int))code)(1000000);
}

static void compile_and_run(const char *name)
{
	errno = 0;
	writer_load(name, code, sizeof(loop));
	CHECK(!errno);
	run();
}

static void plain(void)
{
	compile_and_run("second");
	writer_close();
}

static void killed(void)
{
	compile_and_run("second");
	raise(SIGKILL);
}

static void *compile_many(void *unused)
{
	for (int i = 0; i < LOADS; i++)
		writer_load("filler", code + 16, 16);
	return NULL;
}

static void start_threads(pthread_t *threads)
{
	for (int i = 0; i < THREADS; i++)
		CHECK(!pthread_create(&threads[i], NULL, compile_many, NULL));
}

static void reap(void)
{
	int status;

	CHECK(wait(&status) > 0 && !status);
}

/* Children that are forked meanwhile must find no lock taken. */
static void threads(void)
{
	pthread_t threads[THREADS];

	start_threads(threads);
	for (int i = 0; i < 20; i++) {
		if (!fork())
			_exit(close(writer_descriptor()));
		reap();
	}
	for (int i = 0; i < THREADS; i++)
		pthread_join(threads[i], NULL);
	plain();
}

/* One child shares its parent's file, and one makes its own. */
static void forks(void)
{
	for (int own = 0; own < 2; own++) {
		if (!fork()) {
			if (own)
				writer_open(arguments[1]);
			compile_and_run(own ? "own" : "shared");
			_exit(0);
		}
		reap();
	}
	plain();
}

static void exec(void)
{
	compile_and_run("before_exec");
	execl(arguments[0], arguments[0], arguments[1], "plain", NULL);
	CHECK(false);
}

/* Every descriptor but the dump becomes the file "data"; then the dump does. */
static void descriptors(void)
{
	int data = open("data", O_WRONLY | O_CREAT | O_APPEND, 0644);

	CHECK(data == writer_descriptor() + 1);
	for (int fd = data + 1; fd < FD_MAX; fd++)
		CHECK(dup2(data, fd) == fd);
	compile_and_run("second");

	CHECK(dup2(data, writer_descriptor()) >= 0);
	for (int fd = writer_descriptor(); fd < FD_MAX; fd++)
		CHECK(write(fd, "x", 1) == 1);
	printf("%d\n", FD_MAX - writer_descriptor());
}

/* Goes on compiling once its parent, the reader, has been killed. */
static void orphan(void)
{
	pid_t reader = getppid();

	CHECK(!close(creat("ready", 0644)));
	while (getppid() == reader)
		compile_many(NULL);
	compile_many(NULL);
	plain();
	puts("survived");
}

static volatile sig_atomic_t parked, released;

static void *write_for_ever(void *unused)
{
	for (;;)
		writer_write_filler();
	return NULL;
}

static void park(int signal)
{
	for (parked = true; !released;)
		continue;
	parked = false;
}

static void open_own_dump(void)
{
	int saved = errno;

	alarm(60);
	CHECK(!close(writer_descriptor()));
	writer_open(arguments[1]);
	errno = saved;
}

/* Each step would hang if a thread could be stopped with our lock. */
static void interference(void)
{
	pthread_t thread;

	alarm(60);
	signal(SIGUSR1, park);
	CHECK(!pthread_create(&thread, NULL, write_for_ever, NULL));
	for (int i = 0; i < 20; i++) {
		released = false;
		usleep(500);
		pthread_kill(thread, SIGUSR1);
		while (!parked)
			sched_yield();
		writer_write_filler();
		for (released = true; parked;)
			sched_yield();

		errno = EDOM;
		if (!fork())
			_exit(errno != EDOM);
		reap();
	}
	pthread_cancel(thread);
	pthread_join(thread, NULL);
}

/* The record is written well after its time, with the code running already. */
static void late(void)
{
	u64 time = monotonic_ns();

	run();
	writer_load_at("second", code, sizeof(loop), time);
}

/* The move reaches the file, but not the module. */
static void unseen_move(void)
{
	memcpy(code + 16, loop, sizeof(loop));
	writer_load("second", code + 16, sizeof(loop));
	writer_move_last(dup(writer_descriptor()), code + 16, code,
			 sizeof(loop));
	run();
}

/* Nothing tells whether a load so close to a fork came before it. */
static void quick_forks(void)
{
	for (int i = 0; i < 6; i++) {
		usleep(50000);
		writer_load(i % 2 ? "odd" : "even", code, sizeof(loop));
		if (!fork()) {
			prctl(PR_SET_NAME, i % 2 ? "odd" : "even");
			run();
			_exit(0);
		}
		reap();
	}
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} scenes[] = {
		{ "plain", plain },
		{ "killed", killed },
		{ "threads", threads },
		{ "fork", forks },
		{ "exec", exec },
		{ "descriptors", descriptors },
		{ "orphan", orphan },
		{ "interference", interference },
		{ "late", late },
		{ "move", unseen_move },
		{ "quick_forks", quick_forks },
	};
	size_t i = 0;

	arguments = argv;
	code = mmap(NULL, sizeof(loop), PROT_READ | PROT_WRITE | PROT_EXEC,
		    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	CHECK(argc == 3 && code != MAP_FAILED);
	memcpy(code, loop, sizeof(loop));
	while (strcmp(scenes[i].name, argv[2]) != 0)
		CHECK(++i < ARRAY_SIZE(scenes));

	if (scenes[i].run == interference)
		pthread_atfork(NULL, NULL, open_own_dump);
	writer_open(argv[1]);
	compile_and_run("first");
	scenes[i].run();
	return 0;
}
