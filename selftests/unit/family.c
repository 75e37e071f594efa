// SPDX-License-Identifier: GPL-2.0-only

#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "capture/family.h"
#include "journal/record.h"
#include "unit.h"

enum {
	TARGET = 10,
	CHILD,
	GRANDCHILD,
	STRANGER,
	THREAD
};

static struct family *create(pid_t pid, bool owns_samples)
{
	g_autoptr(GArray) pids = g_array_new(FALSE, FALSE, sizeof(pid_t));

	g_array_append_val(pids, pid);
	return family_create(pids, owns_samples);
}

static bool admits_fork(struct family *family, u32 pid, u32 tid, u32 parent)
{
	struct journal_fork fork = { RECORD_HEAD(fork, JOURNAL_FORK, 1), pid,
				     tid, parent, parent };

	return family_admits(family, &fork.record);
}

static bool admits_sample(struct family *family, u32 pid)
{
	struct jitprof_sample_record sample = {
		RECORD_HEAD(sample, JITPROF_RECORD_SAMPLE, 1), pid, THREAD
	};

	return family_admits(family, &sample.record);
}

UNIT_TEST(a_family_admits_each_kind_of_record_only_from_its_members)
{
	static const u32 types[] = {
		JITPROF_RECORD_SAMPLE,	JITPROF_RECORD_LOAD,
		JITPROF_RECORD_MOVE,	JITPROF_RECORD_UNLOAD,
		JITPROF_RECORD_PRESENT, JOURNAL_COMM,
		JOURNAL_MMAP,		JOURNAL_EXIT,
		JOURNAL_SWITCH,
	};
	struct jitprof_lost_record lost = {
		RECORD_HEAD(lost, JOURNAL_EVENTS_LOST, 1), 1
	};
	struct family *family = create(TARGET, false);

	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		/* Each of these records begins with its pid. */
		struct jitprof_code_record any = {
			RECORD_HEAD(any, types[i], 1), TARGET, THREAD
		};

		ck_assert(family_admits(family, &any.record));
		any.pid = STRANGER;
		ck_assert(!family_admits(family, &any.record));
	}
	ck_assert(family_admits(family, &lost.record));
	family_destroy(family);
}

UNIT_TEST(a_family_follows_forks_and_gives_up_a_pid_that_a_stranger_takes)
{
	struct family *family = create(TARGET, false);

	ck_assert(admits_fork(family, TARGET, THREAD, TARGET));
	ck_assert(!admits_sample(family, CHILD));
	ck_assert(admits_fork(family, CHILD, CHILD, TARGET));
	ck_assert(admits_fork(family, GRANDCHILD, GRANDCHILD, CHILD));
	ck_assert(admits_sample(family, CHILD));

	ck_assert(!admits_fork(family, CHILD, CHILD, STRANGER));
	ck_assert(!admits_sample(family, CHILD));
	ck_assert(admits_sample(family, GRANDCHILD));
	ck_assert(!admits_sample(family, 0));
	family_destroy(family);
}

UNIT_TEST(a_sample_from_a_threads_own_counter_proves_a_membership)
{
	struct family *family = create(TARGET, true);

	ck_assert(!family_has(family, CHILD));
	ck_assert(admits_sample(family, CHILD));
	ck_assert(admits_fork(family, GRANDCHILD, GRANDCHILD, CHILD));
	family_destroy(family);
}

/* The pauses keep a birth out of the clock tick of whatever comes before and after it. */
static pid_t start_child(void)
{
	pid_t child;

	g_usleep(25000);
	child = fork();
	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		_exit(pause());
	}
	g_usleep(25000);
	return child;
}

UNIT_TEST(a_rescan_finds_only_new_children_and_notices_reused_pids)
{
	g_autoptr(GArray) added = g_array_new(FALSE, FALSE, sizeof(pid_t));
	pid_t older = start_child();
	struct family *family = create(getpid(), false);
	pid_t newer = start_child();

	/* By this record, a member had the pid long before the older child was born. */
	admits_fork(family, older, older, getpid());
	family_rescan(family, added);
	ck_assert_uint_eq(added->len, 1);
	ck_assert_int_eq(g_array_index(added, pid_t, 0), newer);
	ck_assert(family_has(family, newer) && family_has(family, getpid()));
	ck_assert(!family_has(family, older));
	family_destroy(family);
}
