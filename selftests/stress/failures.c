// SPDX-License-Identifier: GPL-2.0-only
/* Bad pointers, and every allocation and copy of a session's life failing in its turn. */

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/work.h"

#define DEBUGFS "/sys/kernel/debug/"

struct call {
	int fd;
	unsigned long command;
	const void *req;
};

/* In an order in which each succeeds. Returns how many there are. */
static size_t list_calls(struct call *ret, int code, int session)
{
	static const struct jitprof_request bare = { sizeof(bare) };
	static const struct jitprof_session_open open_req = { sizeof(open_req),
							      0, 4096, 4096,
							      8 };
	static const struct jitprof_move move = { sizeof(move), .from = 0x1000,
						  .to = 0x2000 };
	static const struct jitprof_unload unload = { sizeof(unload),
						      .addr = 0x2000 };
	static const struct jitprof_watermark watermark = { sizeof(watermark) };
	static const struct jitprof_stats stats = { sizeof(stats) };
	static const struct jitprof_probe probe = { sizeof(probe) };
	static struct jitprof_counter counter;
	static struct jitprof_load load;
	int device = open(JITPROF_DEVICE, O_RDONLY);
	const struct call calls[] = {
		{ device, JITPROF_IOC_CODE_OPEN, &bare },
		{ device, JITPROF_IOC_SESSION_OPEN, &open_req },
		{ code, JITPROF_IOC_LOAD, &load },
		{ session, JITPROF_IOC_COUNTER, &counter },
		{ session, JITPROF_IOC_SNAPSHOT, &bare },
		{ code, JITPROF_IOC_MOVE, &move },
		{ code, JITPROF_IOC_UNLOAD, &unload },
		{ session, JITPROF_IOC_WATERMARK, &watermark },
		{ session, JITPROF_IOC_STATS, &stats },
		{ session, JITPROF_IOC_PROBE, &probe },
		{ session, JITPROF_IOC_STOP, &bare },
	};

	counter = counter_request(10);
	load = load_request(0x1000, 16, "f");
	memcpy(ret, calls, sizeof(calls));
	return ARRAY_SIZE(calls);
}

static size_t size_of(const struct call *call)
{
	return ((const struct jitprof_request *)call->req)->size;
}

static void every_ioctl_refuses_bad_pointers(void)
{
	size_t page = getpagesize();
	u8 *room = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE,
			MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	struct call calls[16];
	size_t count =
		list_calls(calls, code_open(), session_open(4096, 4096)->fd);

	mprotect(room + page, page, PROT_NONE);
	for (const struct call *call = calls; call < calls + count; call++) {
		void *torn = memcpy(room + page - size_of(call) + 4, call->req,
				    size_of(call) - 4);
		void *bad[] = { NULL, (void *)-4096L, room + page, torn };

		for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
			EXPECT(request(call->fd, call->command, bad[i]), ==,
			       -EFAULT);
		memcpy(room, call->req, size_of(call));
		mprotect(room, page, PROT_READ);
		EXPECT(request(call->fd, call->command, room), ==, -EFAULT);
		mprotect(room, page, PROT_READ | PROT_WRITE);
		EXPECT(request(call->fd, call->command, room), >=, 0);
	}
}

static void so_do_a_loads_parts_and_read(void)
{
	struct session *session = session_open(4096, 4096);
	struct jitprof_load load = load_request(0x1000, 16, "f");
	__u64 *parts[] = { &load.name, &load.notes, &load.bytes };
	static u8 good[16];
	int fd = code_open();

	load.flags = 0;
	load.notes_size = 8;
	load.notes = (uintptr_t)good;
	load.bytes = (uintptr_t)good;
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		*parts[i] = -4096ULL;
		EXPECT(request(fd, JITPROF_IOC_LOAD, &load), ==, -EFAULT);
		*parts[i] = (uintptr_t)good;
	}
	EXPECT(request(fd, JITPROF_IOC_LOAD, &load), ==, 0);
	EXPECT(read(session->fd, (void *)(uintptr_t)load.addr, 4096), ==, -1);
	EXPECT(errno, ==, EFAULT);
	EXPECT(session_next_code(session)->record.time, ==, load.time);
}

/* Returns whether the call came as far as the @nth thing that can fail. */
static bool try_with_failure(const struct call *call, int control, int nth,
			     u32 *refusals)
{
	u64 req[16];
	char left[16] = "";
	int ret;

	memcpy(req, call->req, size_of(call));
	dprintf(control, "%d", nth);
	ret = request(call->fd, call->command, req);
	/* This copy may be what fails. */
	if (pread(control, left, sizeof(left) - 1, 0) < 0)
		*left = '1';
	dprintf(control, "0");

	if (ret > 0)
		close(ret);
	EXPECT(ret >= 0 || ret == -ENOMEM || ret == -EFAULT || ret == -ENOENT ?
		       0 :
		       ret,
	       ==, 0);
	*refusals += ret == -ENOMEM;
	return *left == '0';
}

/* Returns how many of the tries were refused for want of memory. */
static u32 fail_each_in_turn(const struct call *call, int control, int code,
			     struct session *session)
{
	u64 addr = call->command == JITPROF_IOC_UNLOAD ? 0x2000 : 0x1000;
	u32 refusals = 0;

	for (int nth = 1; try_with_failure(call, control, nth, &refusals);
	     nth++) {
		code_load(code, addr, 16, "f");
		while (session_next_event(session))
			;
	}
	return refusals;
}

static void any_allocation_may_fail(void)
{
	static const char *const settings[] = {
		DEBUGFS "failslab/ignore-gfp-wait",
		DEBUGFS "failslab/verbose",
		DEBUGFS "fail_page_alloc/ignore-gfp-wait",
		DEBUGFS "fail_page_alloc/verbose",
		DEBUGFS "fail_page_alloc/min-order",
		DEBUGFS "fail_usercopy/verbose"
	};
	int control = open("/proc/thread-self/fail-nth", O_RDWR),
	    code = code_open();
	struct session *session = session_open(4096, 1 << 16);
	struct call calls[16];
	size_t count = list_calls(calls, code, session->fd);
	u32 refusals = 0;

	if (control < 0)
		skip("needs fault injection");
	for (size_t i = 0; i < ARRAY_SIZE(settings); i++)
		write_file(settings[i], "0");
	/* vmalloc_user() cannot be told to fail quietly. Errors still reach the console. */
	write_file("/proc/sys/kernel/printk", "4");
	for (const struct call *call = calls; call < calls + count; call++) {
		u64 lost = session_stats(session).code_lost;

		/* A slab that is refilled in one try shifts the count, and a failure is skipped. */
		for (int round = 0; round < 3; round++)
			refusals +=
				fail_each_in_turn(call, control, code, session);
		/* The queue is never full, so these are the events that found no memory. */
		if (call->command == JITPROF_IOC_LOAD ||
		    call->command == JITPROF_IOC_MOVE ||
		    call->command == JITPROF_IOC_UNLOAD)
			EXPECT(session_stats(session).code_lost, >, lost);
	}
	write_file("/proc/sys/kernel/printk", "5");
	printf("# %u requests failed for want of memory\n", refusals);
	EXPECT(refusals, >=, 30);
}

int main(void)
{
	static const struct test tests[] = {
		TEST(every_ioctl_refuses_bad_pointers),
		TEST(so_do_a_loads_parts_and_read),
		TEST(any_allocation_may_fail),
	};

	return run_tests(tests, ARRAY_SIZE(tests));
}
