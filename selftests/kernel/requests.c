// SPDX-License-Identifier: GPL-2.0-only
/* What the ioctls and mmap() refuse, and with which error. */

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/client.h"

#define NOBODY 65534

static int try_load(int fd, struct jitprof_load req)
{
	return request(fd, JITPROF_IOC_LOAD, &req);
}

static void requests_can_grow(void)
{
	struct {
		struct jitprof_load known;
		u64 future;
	} req = { load_request(0x1000, 16, "f") };
	int fd = code_open();

	req.known.size = sizeof(req);
	EXPECT(request(fd, JITPROF_IOC_LOAD, &req), ==, 0);
	EXPECT(req.known.size, ==, sizeof(req.known));
	req.known.size = sizeof(req);
	req.future = 1;
	EXPECT(request(fd, JITPROF_IOC_LOAD, &req), ==, -E2BIG);
	req.known.size = sizeof(req.known) - 8;
	EXPECT(request(fd, JITPROF_IOC_LOAD, &req), ==, -EINVAL);
	req.known.size = sizeof(req.known);
	req.known.flags |= 1U << 31;
	EXPECT(request(fd, JITPROF_IOC_LOAD, &req), ==, -EINVAL);
	EXPECT(request(fd, JITPROF_IOC_LOAD, NULL), ==, -EFAULT);
	EXPECT(request_bare(fd, JITPROF_IOC_STOP), ==, -ENOTTY);
}

static void bad_code_is_refused(void)
{
	struct jitprof_unload unload = { sizeof(unload), .addr = 0x1001 };
	struct jitprof_move move = { sizeof(move), .from = 0x1001 };
	struct jitprof_load unmapped = load_request(0x1000, 16, "f");
	int fd = code_open();

	EXPECT(try_load(fd, load_request(0x1000, 0, "f")), ==, -EINVAL);
	EXPECT(try_load(fd, load_request(0x1000, 1, "")), ==, -EINVAL);
	EXPECT(try_load(fd, load_request(~0ULL, 2, "f")), ==, -EINVAL);
	EXPECT(try_load(fd, load_request(1ULL << 63, 2, "f")), ==, -EINVAL);
	EXPECT(try_load(fd, load_request(0x1000, JITPROF_CODE_MAX + 1, "f")),
	       ==, -EMSGSIZE);
	unmapped.flags = 0;
	EXPECT(try_load(fd, unmapped), ==, -EFAULT);

	code_load(fd, 0x1000, 16, "f");
	EXPECT(request(fd, JITPROF_IOC_UNLOAD, &unload), ==, -ENOENT);
	EXPECT(request(fd, JITPROF_IOC_MOVE, &move), ==, -ENOENT);
	move.from = 0x1000;
	move.to = ~0ULL - 8;
	EXPECT(request(fd, JITPROF_IOC_MOVE, &move), ==, -EINVAL);
	code_unload(fd, 0x1000);
}

static void a_child_cannot_use_its_parents_descriptor(void)
{
	int fd = code_open(), status;

	EXPECT(fcntl(fd, F_GETFD), ==, FD_CLOEXEC);
	if (!fork())
		_exit(-try_load(fd, load_request(0x1000, 16, "f")));
	wait(&status);
	EXPECT(WEXITSTATUS(status), ==, EPERM);
}

static int load_in_clone(void *fd)
{
	return -try_load(*(int *)fd, load_request(0x1000, 16, "f"));
}

static void nor_can_a_process_that_shares_its_memory(void)
{
	static char stack[1 << 16] __attribute__((aligned(16)));
	int fd = code_open(), status;

	EXPECT(clone(load_in_clone, stack + sizeof(stack),
		     CLONE_VM | CLONE_VFORK | SIGCHLD, &fd),
	       >, 0);
	wait(&status);
	EXPECT(WEXITSTATUS(status), ==, EPERM);
}

static void anyone_registers_but_few_sample(void)
{
	struct jitprof_session_open req = { sizeof(req), 0, getpagesize(), 4096,
					    1 };
	struct jitprof_counter counter = counter_request(100);
	struct session *session = session_open(4096, 4096);

	EXPECT(setresuid(NOBODY, NOBODY, NOBODY), ==, 0);
	EXPECT(code_load(code_open(), 0x1000, 16, "f"), >, 0);
	EXPECT(device_request(JITPROF_IOC_SESSION_OPEN, &req), ==, -EPERM);
	EXPECT(request(session->fd, JITPROF_IOC_COUNTER, &counter), ==, -EPERM);
}

static void bad_counters_are_refused(void)
{
	int fd = session_open(4096, 4096)->fd;
	struct jitprof_counter req = counter_request(100);

	req.period = JITPROF_PERIOD_MIN_NS - 1;
	EXPECT(request(fd, JITPROF_IOC_COUNTER, &req), ==, -ERANGE);

	req = counter_request(100);
	req.type = PERF_TYPE_BREAKPOINT;
	EXPECT(request(fd, JITPROF_IOC_COUNTER, &req), ==, -EOPNOTSUPP);

	req = counter_request(100);
	req.target = 0x7fffffff;
	EXPECT(request(fd, JITPROF_IOC_COUNTER, &req), ==, -ESRCH);
	req.flags = JITPROF_COUNTER_CPU;
	EXPECT(request(fd, JITPROF_IOC_COUNTER, &req), ==, -ENODEV);
}

static void probes_reach_online_cpus_only(void)
{
	struct session *session = session_open(4096, 4096);
	struct jitprof_probe req = { sizeof(req) };

	pin_to(0);
	req.cpu = sched_getcpu();
	EXPECT(request(session->fd, JITPROF_IOC_PROBE, &req), ==, 0);
	EXPECT(req.before, >, 0);
	EXPECT(req.before, <=, req.remote);
	EXPECT(req.remote, <=, req.after);
	EXPECT(req.elapsed, >, 0);

	req.reserved = 1;
	EXPECT(request(session->fd, JITPROF_IOC_PROBE, &req), ==, -EINVAL);
	req = (struct jitprof_probe){ sizeof(req), .cpu = ~0U };
	EXPECT(request(session->fd, JITPROF_IOC_PROBE, &req), ==, -ENXIO);
}

static void only_the_cursor_is_writable(void)
{
	size_t page = getpagesize();
	struct session *session = session_open(page, page);
	int fd = session->fd, rw = PROT_READ | PROT_WRITE;

	EXPECT(mmap(NULL, 2 * page, rw, MAP_SHARED, fd, 0), ==, MAP_FAILED);
	EXPECT(mmap(NULL, page, rw, MAP_SHARED, fd, page), ==, MAP_FAILED);
	EXPECT(mmap(NULL, page, rw, MAP_SHARED, fd, 2 * page), ==, MAP_FAILED);
	EXPECT(mmap(NULL, page, rw, MAP_PRIVATE, fd, 0), ==, MAP_FAILED);
	EXPECT(mprotect((void *)session->rings[0].data, page, rw), ==, -1);
	EXPECT(mmap(NULL, 4 * page, PROT_READ, MAP_SHARED, fd, 0), ==,
	       MAP_FAILED);
}

int main(void)
{
	static const struct test tests[] = {
		TEST(requests_can_grow),
		TEST(bad_code_is_refused),
		TEST(a_child_cannot_use_its_parents_descriptor),
		TEST(nor_can_a_process_that_shares_its_memory),
		TEST(anyone_registers_but_few_sample),
		TEST(bad_counters_are_refused),
		TEST(probes_reach_online_cpus_only),
		TEST(only_the_cursor_is_writable),
	};

	return run_tests(tests, ARRAY_SIZE(tests));
}
