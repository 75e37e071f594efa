// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "audit.h"
#include "work.h"

u64 setting(const char *name, u64 otherwise)
{
	const char *text = getenv(name);

	return text ? strtoull(text, NULL, 10) : otherwise;
}

void write_file(const char *path, const char *text)
{
	int fd = open(path, O_WRONLY);

	EXPECT(write(fd, text, strlen(text)), ==, strlen(text));
	close(fd);
}

/* A guest's programs are in a chroot, where the kernel refuses that. */
void enter_user_namespace(uid_t maker)
{
	EXPECT(chroot("/proc/1/root"), ==, 0);
	EXPECT(setresuid(maker, maker, maker), ==, 0);
	EXPECT(unshare(CLONE_NEWUSER), ==, 0);
}

pid_t work_start(void (*work)(void), u32 rounds, uid_t uid)
{
	u64 end = monotonic_ns() + setting("JITPROF_SECONDS", 4) * NSEC_PER_SEC;
	static u32 started;
	pid_t pid = fork();
	u32 done = 0;

	EXPECT(pid, >=, 0);
	started++;
	if (pid)
		return pid;
	srandom(setting("JITPROF_SEED", 1) * 1000 + started);
	EXPECT(setresuid(uid, uid, uid), ==, 0);
	for (; rounds ? done < rounds : !done || monotonic_ns() < end; done++)
		work();
	if (!rounds)
		printf("# worker %u: %u rounds\n", started, done);
	_exit(0);
}

static bool reap(int flags)
{
	int status = 0;
	pid_t pid = waitpid(-1, &status, flags);

	EXPECT(status, ==, 0);
	return pid >= 0;
}

bool work_goes_on(void)
{
	usleep(20000);
	return reap(WNOHANG);
}

void work_wait(void)
{
	while (reap(0))
		;
}

/* The grandchild keeps the descriptor beyond its opener's exec and exit. */
void work_fork_and_exec(void)
{
	pid_t pid = fork();
	int status;

	if (!pid) {
		code_load(code_open(), 0x1000, 16, "short-lived");
		if (fork() && random() % 4 == 0)
			execl("/bin/true", "true", NULL);
		_exit(0);
	}
	random();
	EXPECT(waitpid(pid, &status, 0), ==, pid);
	EXPECT(status, ==, 0);
}

void work_take_cpus_offline(void)
{
	char path[64];

	snprintf(path, sizeof(path), "/sys/devices/system/cpu/cpu%ld/online",
		 1 + random() % (sysconf(_SC_NPROCESSORS_CONF) - 1));
	write_file(path, "0");
	burn(20 * NSEC_PER_MSEC);
	write_file(path, "1");
	burn(100 * NSEC_PER_MSEC);
}

/* At any point of its opening, sampling, snapshots and reading. */
void work_kill_a_reader(void)
{
	pid_t pid = fork();
	int status;

	if (!pid) {
		struct audit *audit = audit_begin(4096, 4096, random() % 2);

		for (;;) {
			request_bare(audit->session->fd, JITPROF_IOC_SNAPSHOT);
			audit_drain(audit);
		}
	}
	usleep(random() % 60000);
	if (random() % 2) {
		kill(pid, SIGSTOP);
		usleep(random() % 20000);
	}
	kill(pid, SIGKILL);
	EXPECT(waitpid(pid, &status, 0), ==, pid);
	EXPECT(status, ==, SIGKILL);
}

/* Names of every length, and no zero in any, so that padding is seen to be cleared. */
void work_flood(void)
{
	static const char name[] =
		"\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff";
	int fd = code_open();

	for (u64 i = 0; i < 100; i++)
		code_load(fd, 0x1000 + random() % 1000, 1 + random() % 64,
			  name + i % 16);
	close(fd);
}
