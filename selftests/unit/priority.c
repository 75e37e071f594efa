// SPDX-License-Identifier: GPL-2.0-only

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "process/priority.h"
#include "unit.h"

static int own_nice(void)
{
	return getpriority(PRIO_PROCESS, 0);
}

/* The processes that close recordings are forked. Only root sees the priority rise here. */
UNIT_TEST(a_forked_child_has_the_priority_from_before)
{
	int before = own_nice(), status;
	bool is_raised = priority_raise() == PRIORITY_RAISED;

	if (!fork())
		_exit(own_nice() != before);
	ck_assert_int_gt(wait(&status), 0);
	ck_assert_int_eq(status, 0);
	ck_assert_int_eq(own_nice() < before, is_raised);
	priority_restore();
	ck_assert_int_eq(own_nice(), before);
}

UNIT_TEST(a_later_renice_is_respected)
{
	priority_raise();
	ck_assert(!setpriority(PRIO_PROCESS, 0, 19));
	priority_restore();
	ck_assert_int_eq(priority_raise(), PRIORITY_CHOSEN);
	ck_assert_int_eq(own_nice(), 19);
}
