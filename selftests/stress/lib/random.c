// SPDX-License-Identifier: GPL-2.0-only
/* Requests that are nearly right, to whichever descriptor is at hand. */

#include <fcntl.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "work.h"

#define PICK(...)                                   \
	({                                          \
		const u64 all_[] = { __VA_ARGS__ }; \
		all_[random() % ARRAY_SIZE(all_)];  \
	})
#define MOSTLY(usual, ...) (random() % 8 ? (u64)(usual) : PICK(__VA_ARGS__))
#define ODD 0, 1, 7, 4097, INT32_MAX, UINT32_MAX, 1ULL << 47, 1ULL << 63, ~0ULL

union request {
	struct jitprof_request head;
	struct jitprof_load load;
	struct jitprof_move move;
	struct jitprof_unload unload;
	struct jitprof_session_open session;
	struct jitprof_counter counter;
	struct jitprof_probe probe;
	u8 room[128];
};

static u8 buffer[1 << 16];
/* Code descriptors, then sessions; 0 is none. */
static int descriptors[2][3];

static u64 pointer(void)
{
	return MOSTLY((uintptr_t)buffer + random() % 4096, ODD);
}

static u64 address(void)
{
	return MOSTLY(0x1000 + random() % 16 * 64, ODD);
}

/* Other events have the kernel patch itself, and faster clocks outrun an emulator. */
static struct jitprof_counter some_counter(void)
{
	return (struct jitprof_counter){
		.flags = MOSTLY(random() % 2, 2, 3, 4, 5),
		.target = MOSTLY(random() % 2 ? getpid() : random() % 4, ODD),
		.type = MOSTLY(PERF_TYPE_SOFTWARE, PERF_TYPE_HARDWARE,
			       PERF_TYPE_RAW, PERF_TYPE_BREAKPOINT, UINT32_MAX),
		.config = MOSTLY(random() % 4, PERF_COUNT_SW_BPF_OUTPUT, 4097,
				 1ULL << 32, ~0ULL),
		.period = MOSTLY(100 * NSEC_PER_MSEC, ODD),
		.cgroup = (s32)MOSTLY(0, ODD),
		.stack_size = MOSTLY(random() % 128 * 8, ODD),
	};
}

static void fill(union request *req, unsigned long command)
{
	if (command == JITPROF_IOC_LOAD)
		req->load =
			(struct jitprof_load){ 0,
					       random() % 2,
					       address(),
					       pointer(),
					       pointer(),
					       pointer(),
					       MOSTLY(1 + random() % 200, ODD),
					       MOSTLY(1 + random() % 20, ODD),
					       MOSTLY(random() % 50, ODD) };
	else if (command == JITPROF_IOC_MOVE)
		req->move = (struct jitprof_move){ .from = address(),
						   .to = address() };
	else if (command == JITPROF_IOC_UNLOAD)
		req->unload.addr = address();
	else if (command == JITPROF_IOC_SESSION_OPEN)
		req->session = (struct jitprof_session_open){
			0, 0, MOSTLY(4096 << random() % 3, ODD),
			MOSTLY(random() % 5000, ODD), MOSTLY(random() % 64, ODD)
		};
	else if (command == JITPROF_IOC_COUNTER)
		req->counter = some_counter();
	else if (command == JITPROF_IOC_PROBE)
		req->probe.cpu = MOSTLY(random() % 4, ODD);

	req->head.size = MOSTLY(sizeof(*req), 8, 16, 24, 4096, ODD);
	req->head.flags = MOSTLY(req->head.flags, ODD);
	if (random() % 16 == 0)
		req->room[sizeof(*req) - 1] = 1;
}

static void expect_documented(int ret)
{
	static const int errors[] = { EINVAL, E2BIG,	  EFAULT,	ENOENT,
				      ENOTTY, EMSGSIZE,	  ENAMETOOLONG, EFBIG,
				      EPERM,  EOPNOTSUPP, ERANGE,	EBADF,
				      ESRCH,  ENODEV,	  EBUSY,	ENXIO,
				      EAGAIN };
	size_t i = 0;

	while (i < ARRAY_SIZE(errors) && errors[i] != -ret)
		i++;
	EXPECT(ret >= 0 || i < ARRAY_SIZE(errors) ? 0 : ret, ==, 0);
}

static void send(int *slot, unsigned long command, bool opens)
{
	union request req;
	void *arg = (void *)(uintptr_t)MOSTLY((uintptr_t)&req, (uintptr_t)&req,
					      ODD);
	int ret;

	memset(&req, 0, sizeof(req));
	fill(&req, command);
	ret = opens ? device_request(command, arg) :
		      request(*slot, command, arg);
	expect_documented(ret);
	if (opens && ret >= 0) {
		if (*slot)
			close(*slot);
		*slot = ret;
	}
}

/* Whatever can be mapped is read, and written if that is allowed. */
static void map(int fd)
{
	size_t page = getpagesize(), size = page * PICK(1, 1, 2, 3, 7);
	int writable = random() % 2 ? PROT_WRITE : 0;
	volatile u64 *words = mmap(NULL, size, PROT_READ | writable,
				   (int)MOSTLY(MAP_SHARED, MAP_PRIVATE), fd,
				   (off_t)(page * MOSTLY(random() % 12, ODD)));

	if (words == MAP_FAILED)
		return;
	EXPECT(writable ? size : page, ==, page);
	if (writable)
		*words = MOSTLY(words[size / 8 - 1] + random() % 9000, ODD);
	else
		(void)words[size / 8 - 1];
	munmap((void *)words, size);
}

void work_at_random(void)
{
	bool is_session = random() % 2;
	int *slot = &descriptors[is_session][random() % 3];
	u64 choice = random() % 64;

	if (!*slot || !choice)
		send(slot,
		     is_session ? JITPROF_IOC_SESSION_OPEN :
				  JITPROF_IOC_CODE_OPEN,
		     true);
	else if (choice < 6)
		map(*slot);
	else if (choice < 12 &&
		 read(*slot, (void *)(uintptr_t)pointer(), random() % 4096) < 0)
		expect_documented(-errno);
	else if (choice < 14)
		EXPECT(poll(&(struct pollfd){ *slot, POLLIN }, 1, 0), >=, 0);
	else
		send(slot,
		     JITPROF_IOC(MOSTLY(is_session ? 0x51 + random() % 6 :
						     0x41 + random() % 3,
					0x40, 0x41, 0x50, 0x51, 0xff)),
		     false);
}
