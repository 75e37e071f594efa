// SPDX-License-Identifier: MIT

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "preload/hook.h"
#include "preload/late-writer.h"
#include "process/exec/quiet-io.h"

#define POLL_NS 200000
#define POLLS_MAX 500

static long writer;

void late_writer_note_thread(void)
{
	__atomic_store_n(&writer, syscall(SYS_gettid), __ATOMIC_RELAXED);
}

/* A thread with an empty queue sleeps. A forked child has no such thread. */
static bool is_busy(long tid)
{
	char path[64], stat[128];
	const char *name_end;
	int fd;

	snprintf(path, sizeof(path), "/proc/self/task/%ld/stat", tid);
	fd = quiet_open(path);
	if (fd < 0)
		return false;

	stat[quiet_read_some(fd, stat, sizeof(stat) - 1, 0)] = '\0';
	quiet_close(fd);
	name_end = strrchr(stat, ')');
	return name_end &&
	       (!strncmp(name_end, ") R", 3) || !strncmp(name_end, ") D", 3));
}

__attribute__((destructor)) static void await_writer(void)
{
	long tid = __atomic_load_n(&writer, __ATOMIC_RELAXED);

	for (int i = 0; tid && i < POLLS_MAX && is_busy(tid); i++)
		nanosleep(&(struct timespec){ .tv_nsec = POLL_NS }, NULL);
}

/* This function runs no destructors. */
HOOK(void, quick_exit, int status)
{
	await_writer();
	NEXT(quick_exit)(status);
}
