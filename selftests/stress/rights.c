// SPDX-License-Identifier: GPL-2.0-only
/* Who can learn or claim what. ../kernel/requests.c has the plain cases. */

#include <fcntl.h>
#include <linux/capability.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lib/audit.h"
#include "lib/work.h"

#define ALLOW_PERFMON "/sys/module/jitprof/parameters/allow_perfmon"

static int try_session(void)
{
	struct jitprof_session_open req = { sizeof(req), 0, 4096, 4096, 1 };

	return device_request(JITPROF_IOC_SESSION_OPEN, &req);
}

static void root_of_a_user_namespace_has_no_session(void)
{
	enter_user_namespace(0);
	EXPECT(unshare(CLONE_NEWNS), ==, 0);
	EXPECT(try_session(), ==, -EPERM);
	EXPECT(code_load(code_open(), 0x1000, 16, "f"), >, 0);
}

static void nor_has_cap_perfmon_unless_that_is_allowed(void)
{
	struct __user_cap_header_struct header = { _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[2] = {
		[1] = { CAP_TO_MASK(CAP_PERFMON), CAP_TO_MASK(CAP_PERFMON) }
	};
	int fd;

	EXPECT(syscall(SYS_capset, &header, sets), ==, 0);
	EXPECT(try_session(), ==, -EPERM);
	write_file(ALLOW_PERFMON, "1");
	fd = try_session();
	write_file(ALLOW_PERFMON, "0");
	EXPECT(fd, >=, 0);
}

static void nothing_can_be_read_without_one(void)
{
	int descriptors[] = { open(JITPROF_DEVICE, O_RDWR), code_open() };
	char byte;

	for (size_t i = 0; i < ARRAY_SIZE(descriptors); i++) {
		int fd = descriptors[i];

		EXPECT(fd, >=, 0);
		EXPECT(read(fd, &byte, 1), ==, -1);
		EXPECT(mmap(NULL, 4096, PROT_READ, MAP_SHARED, fd, 0), ==,
		       MAP_FAILED);
		for (int nr = 0x51; nr < 0x60; nr++)
			EXPECT(request_bare(fd, JITPROF_IOC(nr)), ==, -ENOTTY);
	}
}

static int pass_descriptor(int socket, int fd)
{
	union {
		struct cmsghdr head;
		char room[CMSG_SPACE(sizeof(fd))];
	} control = { { CMSG_LEN(sizeof(fd)), SOL_SOCKET, SCM_RIGHTS } };
	struct msghdr message = { .msg_control = &control,
				  .msg_controllen = sizeof(control) };

	*(int *)CMSG_DATA(&control.head) = fd;
	EXPECT(fd < 0 ? recvmsg(socket, &message, 0) :
			sendmsg(socket, &message, 0),
	       ==, 0);
	return *(int *)CMSG_DATA(&control.head);
}

static void a_descriptor_that_is_passed_on_is_useless(void)
{
	struct session *session = session_open(4096, 4096);
	struct jitprof_load load = load_request(0x1000, 16, "forged");
	struct jitprof_move move = { sizeof(move), .from = 0x1000 };
	struct jitprof_unload unload = { sizeof(unload), .addr = 0x1000 };
	int pair[2], fd;

	EXPECT(socketpair(AF_UNIX, SOCK_DGRAM, 0, pair), ==, 0);
	if (!fork()) {
		fd = pass_descriptor(pair[1], -1);
		EXPECT(request(fd, JITPROF_IOC_LOAD, &load), ==, -EPERM);
		EXPECT(request(fd, JITPROF_IOC_MOVE, &move), ==, -EPERM);
		EXPECT(request(fd, JITPROF_IOC_UNLOAD, &unload), ==, -EPERM);
		_exit(0);
	}
	fd = code_open();
	code_load(fd, 0x1000, 16, "own");
	pass_descriptor(pair[0], fd);
	work_wait();
	EXPECT(session_next_event(session)->name_size, ==, 3);
	EXPECT(session_next_event(session), ==, NULL);
}

static void look_for_code(void)
{
	struct session *session = session_open(4096, 4096);

	EXPECT(request_bare(session->fd, JITPROF_IOC_SNAPSHOT), ==, 0);
	EXPECT(session_next_event(session), ==, NULL);
}

static void a_session_sees_no_code_outside_its_pid_namespace(void)
{
	code_load(code_open(), 0x1000, 16, "outside");
	EXPECT(unshare(CLONE_NEWPID), ==, 0);
	work_start(look_for_code, 1, 0);
	work_wait();
}

/* The audit checks all padding and reserved fields, here in memory that has been dirtied. */
static void no_record_has_stale_bytes(void)
{
	struct audit *audit = audit_begin(4096, 1 << 13, false);

	work_start(work_flood, 10, NOBODY);
	while (work_goes_on())
		audit_drain(audit);
	burn(200 * NSEC_PER_MSEC);
	audit_end(audit);
	EXPECT(audit->samples, >, 0);
	EXPECT(audit->events, >, 50);
}

int main(void)
{
	static const struct test tests[] = {
		TEST(root_of_a_user_namespace_has_no_session),
		TEST(nor_has_cap_perfmon_unless_that_is_allowed),
		TEST(nothing_can_be_read_without_one),
		TEST(a_descriptor_that_is_passed_on_is_useless),
		TEST(a_session_sees_no_code_outside_its_pid_namespace),
		TEST(no_record_has_stale_bytes),
	};

	return run_tests(tests, ARRAY_SIZE(tests));
}
