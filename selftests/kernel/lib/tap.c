// SPDX-License-Identifier: GPL-2.0-only

#include <linux/jitprof.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tap.h"

#define KSFT_FAIL 1
#define KSFT_SKIP 4

void skip(const char *reason)
{
	printf("# %s\n", reason);
	_exit(KSFT_SKIP);
}

void fail_at(const char *what, long long left, long long right, int line)
{
	printf("# line %d: expected %s, but they are %lld and %lld\n", line,
	       what, left, right);
	_exit(KSFT_FAIL);
}

static int status_of(pid_t pid)
{
	int status;

	if (pid < 0 || waitpid(pid, &status, 0) < 0 || !WIFEXITED(status))
		return KSFT_FAIL;
	return WEXITSTATUS(status);
}

/* In a pid namespace, where a session hears of no other program's code. */
static int run_test(const struct test *test)
{
	pid_t pid = fork();

	if (pid)
		return status_of(pid);
	if (unshare(CLONE_NEWPID))
		skip("needs CAP_SYS_ADMIN, and pid namespaces");

	pid = fork();
	if (!pid)
		test->run();
	_exit(pid ? status_of(pid) : 0);
}

int run_tests(const struct test *tests, size_t count)
{
	size_t failed = 0, skipped = 0;

	setvbuf(stdout, NULL, _IOLBF, 0);
	puts("TAP version 13");
	if (access(JITPROF_DEVICE, F_OK) || geteuid()) {
		puts("1..0 # SKIP needs root, and jitprof.ko loaded");
		return KSFT_SKIP;
	}

	printf("1..%zu\n", count);
	for (size_t i = 0; i < count; i++) {
		int status = run_test(&tests[i]);
		bool ok = !status || status == KSFT_SKIP;

		printf("%s %zu %s%s\n", ok ? "ok" : "not ok", i + 1,
		       tests[i].name, status == KSFT_SKIP ? " # SKIP" : "");
		failed += !ok;
		skipped += status == KSFT_SKIP;
	}
	if (failed)
		return KSFT_FAIL;
	return skipped == count ? KSFT_SKIP : 0;
}
