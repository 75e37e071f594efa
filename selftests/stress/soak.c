// SPDX-License-Identifier: GPL-2.0-only
/*
 * Everything at once, for $JITPROF_SECONDS, from the seed $JITPROF_SEED: CPUs that go and
 * come, short processes, readers that are stopped and killed, floods of code, and random
 * requests. Two sessions keep up with all that, and one is stopped throughout.
 */

#include <stdio.h>
#include <unistd.h>

#include "lib/audit.h"
#include "lib/work.h"

static void counts_add_up(void)
{
	struct audit *audits[] = {
		audit_begin(1 << 18, 1 << 20, false),
		audit_begin(1 << 18, 1 << 20, true),
		audit_begin(4096, 4096, false),
	};

	if (sysconf(_SC_NPROCESSORS_CONF) < 2)
		skip("needs two CPUs");
	work_start(work_take_cpus_offline, 0, 0);
	work_start(work_fork_and_exec, 0, NOBODY);
	work_start(work_kill_a_reader, 0, 0);
	work_start(work_flood, 0, NOBODY);
	work_start(work_at_random, 0, 0);
	work_start(work_at_random, 0, NOBODY);
	while (work_goes_on()) {
		audit_drain(audits[0]);
		audit_drain(audits[1]);
	}

	for (size_t i = 0; i < ARRAY_SIZE(audits); i++) {
		audit_end(audits[i]);
		EXPECT(audits[i]->samples, >, 0);
		EXPECT(audits[i]->events + audits[i]->events_told_lost, ==,
		       audits[0]->events + audits[0]->events_told_lost);
	}
	EXPECT(audits[2]->events_told_lost, >, 0);
	EXPECT(session_stats(audits[2]->session).samples_lost, >, 0);
}

int main(void)
{
	static const struct test tests[] = { TEST(counts_add_up) };

	return run_tests(tests, ARRAY_SIZE(tests));
}
