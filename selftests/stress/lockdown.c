// SPDX-License-Identifier: GPL-2.0-only
/* Lockdown lasts until the machine is booted again, so this runs last, and only in a guest. */

#include <stdlib.h>

#include "lib/work.h"

static void it_stops_even_root_but_no_jit(void)
{
	struct jitprof_session_open req = { sizeof(req), 0, 4096, 4096, 1 };
	struct jitprof_counter counter = counter_request(10);
	struct session *earlier = session_open(4096, 4096);

	if (!getenv("JITPROF_KO"))
		skip("needs JITPROF_KO");
	write_file("/sys/kernel/security/lockdown", "confidentiality");
	EXPECT(device_request(JITPROF_IOC_SESSION_OPEN, &req), ==, -EPERM);
	EXPECT(request(earlier->fd, JITPROF_IOC_COUNTER, &counter), ==, -EPERM);
	EXPECT(code_load(code_open(), 0x1000, 16, "f"), >, 0);
}

int main(void)
{
	static const struct test tests[] = { TEST(
		it_stops_even_root_but_no_jit) };

	return run_tests(tests, ARRAY_SIZE(tests));
}
