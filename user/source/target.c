// SPDX-License-Identifier: GPL-2.0-only
/* Attaching to every thread of processes that go on creating and ending them. */

#include <errno.h>

#include "base/search.h"
#include "source/proc.h"
#include "source/target.h"

#define ATTEMPTS 16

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

static bool has_new_thread(const struct target *target, GArray *known)
{
	g_autoptr(GArray) tids = list_threads(target);

	for (guint i = 0; i < tids->len; i++) {
		if (!g_array_binary_search(known,
					   &g_array_index(tids, pid_t, i),
					   compare_ids, NULL))
			return true;
	}
	return false;
}

/*
 * A thread that is born meanwhile may or may not inherit a counter, and giving
 * it a second would double its samples. So start over, a bounded number of
 * times. For the machine, @tids is empty. Returns 0 or a negative errno.
 */
int target_attach(const struct target *target, const struct attacher *attacher)
{
	for (int attempt = 1;; attempt++) {
		g_autoptr(GArray) tids = list_threads(target);
		int ret;

		if (!tids->len && !target_is_machine(target))
			return -ESRCH;

		ret = attacher->attach(attacher->context, tids);
		if (attempt == ATTEMPTS || (ret && ret != -ESRCH))
			return ret;
		if (ret)
			continue;
		if (!has_new_thread(target, tids))
			return 0;
		attacher->detach(attacher->context);
	}
}
