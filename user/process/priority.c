// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/clock.h"
#include "process/priority.h"

#define NICE_BEST (-20)
/*
 * Since Linux 6.12, any thread may ask for a short time slice. It then gets no more of a CPU than
 * before, but gets it sooner after it wakes. Older kernels ignore the request.
 */
#define SHORT_SLICE (100 * NSEC_PER_USEC)
#define LONG_WAIT (100 * NSEC_PER_MSEC)

/* The kernel's struct sched_attr, which only newer C libraries declare. */
struct scheduling {
	u32 size;
	u32 policy;
	u64 flags;
	s32 nice;
	u32 priority;
	u64 slice; /* 0 asks for the default */
	u64 deadline;
	u64 period;
};

static bool is_changed;
static int raised_nice;

static bool get_scheduling(struct scheduling *ret)
{
	*ret = (struct scheduling){ 0 };
	return !syscall(SYS_sched_getattr, 0, ret, sizeof(*ret), 0);
}

static bool set_scheduling(struct scheduling base, int nice, u64 slice)
{
	base.nice = nice;
	base.slice = slice;
	return !syscall(SYS_sched_setattr, 0, &base, 0);
}

/* The best nice value that takes no capability. */
static int nice_limit(void)
{
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_NICE, &limit);
	return 20 - (int)CLAMP(limit.rlim_cur, 20, 40);
}

/* The kernel does not say whether a slice is the default, so this compares the two. */
static bool has_chosen_slice(struct scheduling own)
{
	struct scheduling usual;

	if (!set_scheduling(own, 0, 0) || !get_scheduling(&usual) ||
	    usual.slice == own.slice)
		return false;
	set_scheduling(own, 0, own.slice);
	return true;
}

static void restore_in_child(void)
{
	priority_restore();
}

enum priority priority_raise(void)
{
	static bool watches_forks;
	struct scheduling own;

	if (!get_scheduling(&own))
		return PRIORITY_REFUSED;
	if (own.policy != SCHED_OTHER || own.nice || has_chosen_slice(own))
		return PRIORITY_CHOSEN;
	if (!watches_forks && pthread_atfork(NULL, NULL, restore_in_child))
		return PRIORITY_REFUSED;
	watches_forks = true;

	raised_nice = NICE_BEST;
	is_changed = set_scheduling(own, raised_nice, SHORT_SLICE);
	if (!is_changed) {
		raised_nice = nice_limit();
		is_changed = set_scheduling(own, raised_nice, SHORT_SLICE);
	}
	return is_changed && raised_nice ? PRIORITY_RAISED : PRIORITY_REFUSED;
}

/* If the user has changed the reader's priority meanwhile, as with renice, that change stays. */
bool priority_restore(void)
{
	struct scheduling own;

	if (!is_changed || !get_scheduling(&own))
		return false;
	is_changed = false;
	return set_scheduling(own, own.nice == raised_nice ? 0 : own.nice, 0);
}

int priority_spawn(pid_t *ret, const char *path,
		   const posix_spawn_file_actions_t *files,
		   const posix_spawnattr_t *attributes, char *const *argv)
{
	bool was_raised = priority_restore();
	int err = posix_spawn(ret, path, files, attributes, argv, environ);

	if (was_raised)
		priority_raise();
	return err;
}

void priority_make_urgent(void)
{
	struct sched_param lowest = { sched_get_priority_min(SCHED_FIFO) };
	struct rlimit limit;

	/* Under such a limit, one long stretch of work would have the process killed. */
	if (!getrlimit(RLIMIT_RTTIME, &limit) &&
	    limit.rlim_cur == RLIM_INFINITY)
		pthread_setschedparam(pthread_self(), SCHED_FIFO, &lowest);
}

bool priority_is_starved(void)
{
	g_autofree char *times = NULL;
	u64 ran, waited;

	return g_file_get_contents("/proc/thread-self/schedstat", &times, NULL,
				   NULL) &&
	       sscanf(times, "%llu %llu", &ran, &waited) == 2 &&
	       waited > MAX(ran, LONG_WAIT);
}
