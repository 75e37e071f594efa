// SPDX-License-Identifier: GPL-2.0-only
/* Unloading the module, which is the file $JITPROF_KO, $JITPROF_ROUNDS times. */

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/work.h"

static int unload(void)
{
	return syscall(SYS_delete_module, "jitprof", O_NONBLOCK) ? -errno : 0;
}

static int open_module(void)
{
	int fd = open(getenv("JITPROF_KO") ?: "", O_RDONLY);

	if (fd < 0)
		skip("needs JITPROF_KO");
	return fd;
}

static void reload(int module)
{
	EXPECT(unload(), ==, 0);
	EXPECT(access(JITPROF_DEVICE, F_OK), ==, -1);
	EXPECT(syscall(SYS_finit_module, module, "", 0), ==, 0);
}

static void whatever_is_in_use_holds_it(void)
{
	struct jitprof_session_open req = { sizeof(req), 0, 4096, 4096, 8 };
	int module = open_module(), fd = open(JITPROF_DEVICE, O_RDONLY);
	struct jitprof_counter counter = counter_request(100);
	void *ring;

	EXPECT(unload(), ==, -EWOULDBLOCK);
	close(fd);
	fd = code_open();
	EXPECT(unload(), ==, -EWOULDBLOCK);
	close(fd);

	fd = device_request(JITPROF_IOC_SESSION_OPEN, &req);
	EXPECT(request(fd, JITPROF_IOC_COUNTER, &counter), ==, 0);
	ring = mmap(NULL, 4096, PROT_READ, MAP_SHARED, fd, 0);
	close(fd);
	EXPECT(unload(), ==, -EWOULDBLOCK);
	munmap(ring, 4096);
	reload(module);
	burn(50 * NSEC_PER_MSEC);
}

/* Each ends with samples being taken, events unread and a wake-up perhaps pending. */
static void round_after_round(void)
{
	struct jitprof_session_open req = { sizeof(req), 0, 4096, 4096, 32 };
	struct jitprof_counter counter = counter_request(500);
	int module = open_module();

	for (u64 round = 0; round < setting("JITPROF_ROUNDS", 200); round++) {
		int session = device_request(JITPROF_IOC_SESSION_OPEN, &req);
		int code = code_open();

		EXPECT(request(session, JITPROF_IOC_COUNTER, &counter), ==, 0);
		code_load(code, 0x1000, 16, "f");
		burn(round % 10 * NSEC_PER_MSEC);
		close(round % 2 ? session : code);
		close(round % 2 ? code : session);
		reload(module);
	}
}

int main(void)
{
	static const struct test tests[] = {
		TEST(whatever_is_in_use_holds_it),
		TEST(round_after_round),
	};

	return run_tests(tests, ARRAY_SIZE(tests));
}
