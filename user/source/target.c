// SPDX-License-Identifier: GPL-2.0-only
/* Attaching to every thread of processes that go on creating and ending them. */

#include <errno.h>

#include "base/search.h"
#include "process/proc.h"
#include "source/target.h"

#define ATTEMPTS 16
#define SHORT_LIFE_US 20000UL

static int compare_ids(const void *a, const void *b)
{
	return COMPARE(*(const pid_t *)a, *(const pid_t *)b);
}

static GArray *list_threads(const struct target *target)
{
	GArray *tids = g_array_new(FALSE, FALSE, sizeof(pid_t));

	for (guint i = 0; i < target->pids->len; i++)
		proc_list_threads(g_array_index(target->pids, pid_t, i), tids);
	g_array_sort(tids, compare_ids);
	return tids;
}

static bool has(GArray *tids, pid_t tid)
{
	return g_array_binary_search(tids, &tid, compare_ids, NULL);
}

/* Keeps the tids that are in @others if @among is true, and otherwise the tids that are not. */
static void filter(GArray *tids, GArray *others, bool among)
{
	guint kept = 0;

	for (guint i = 0; i < tids->len; i++) {
		pid_t tid = g_array_index(tids, pid_t, i);

		if (has(others, tid) == among)
			g_array_index(tids, pid_t, kept++) = tid;
	}
	g_array_set_size(tids, kept);
}

static void drop_ended(const struct target *target, GArray *tids)
{
	g_autoptr(GArray) running = list_threads(target);

	filter(tids, running, true);
}

/* Goes on without the threads that end meanwhile. */
static int attach_survivors(const struct target *target,
			    const struct attacher *attacher, GArray *tids)
{
	int ret = -ESRCH;

	for (int i = 0; ret == -ESRCH && tids->len && i < ATTEMPTS; i++) {
		ret = attacher->attach(attacher->context, tids);
		if (ret == -ESRCH) {
			g_usleep(i * SHORT_LIFE_US / 4);
			drop_ended(target, tids);
		}
	}
	return ret;
}

static bool has_lasting_newcomer(const struct target *target, GArray *attached)
{
	g_autoptr(GArray) newcomers = list_threads(target);

	filter(newcomers, attached, false);
	if (newcomers->len) {
		g_usleep(SHORT_LIFE_US);
		drop_ended(target, newcomers);
	}
	return newcomers->len;
}

/*
 * A thread that is born during the attach may or may not inherit a counter, and a second counter
 * would double its samples. So unless the thread soon ends, the attach starts over, a bounded
 * number of times. For the machine, the attacher gets no tids. Returns 0 or a negative errno.
 */
int target_attach(const struct target *target, const struct attacher *attacher)
{
	for (int attempt = 1;; attempt++) {
		g_autoptr(GArray) tids = list_threads(target);
		int ret;

		if (target_is_machine(target))
			return attacher->attach(attacher->context, tids);

		ret = attach_survivors(target, attacher, tids);
		if (attempt == ATTEMPTS || (ret && ret != -ESRCH))
			return ret;
		if (ret)
			continue;
		if (!has_lasting_newcomer(target, tids))
			return 0;
		attacher->detach(attacher->context);
	}
}
