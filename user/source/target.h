/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SOURCE_TARGET_H
#define JITPROF_SOURCE_TARGET_H

#include <glib.h>
#include <sys/types.h>

#include "base/types.h"

/* What to sample: some processes with their future children, or the machine. */
struct target {
	GArray *pids; /* of pid_t; empty for the machine */
	/* The only process is our child, which waits to run the command */
	bool on_exec;
	/* Restricts the machine to the cgroup in this directory; or NULL */
	const char *cgroup;
	/* perf's events watch whole CPUs, and their reader picks out the processes' records */
	bool by_cpu;
};

static inline bool target_is_machine(const struct target *target)
{
	return !target->pids->len;
}

/* Whether perf's events are opened for each CPU, and not for each thread. */
static inline bool target_takes_cpus(const struct target *target)
{
	return target->by_cpu || target_is_machine(target);
}

/* @attach returns 0 or a negative errno, and leaves nothing attached if it fails. */
struct attacher {
	int (*attach)(void *context, const GArray *tids);
	void (*detach)(void *context);
	void *context;
};

int target_attach(const struct target *target, const struct attacher *attacher);

#endif /* JITPROF_SOURCE_TARGET_H */
