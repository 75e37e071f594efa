// SPDX-License-Identifier: GPL-2.0-only
/* Each limit has its own error, and one user's does not touch another. */

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/sysinfo.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lib/audit.h"
#include "lib/work.h"

#define PARAMETERS "/sys/module/jitprof/parameters/"
#define LARGE (1U << 22)

static u8 zeros[LARGE];

static int try_load(int fd, u64 addr, u32 size)
{
	struct jitprof_load req = load_request(addr, size, "f");

	req.flags = 0;
	req.bytes = (uintptr_t)zeros;
	return request(fd, JITPROF_IOC_LOAD, &req);
}

/* Returns how many loads came before the one that failed with @err. */
static u64 fill(int fd, u32 size, int err)
{
	u64 count = 0;
	int ret;

	while (!(ret = try_load(fd, (count + 1) * size, size)))
		EXPECT(++count, <, 100000);
	EXPECT(ret, ==, -err);
	return count;
}

static int open_as(uid_t uid)
{
	int fd;

	EXPECT(setresuid(uid, -1, -1), ==, 0);
	fd = code_open();
	EXPECT(setresuid(0, -1, -1), ==, 0);
	return fd;
}

/* The limit is put back also if the check fails. */
static void with_limit(const char *path, const char *value, void (*check)(void))
{
	char old[32] = "";
	siginfo_t ended;

	EXPECT(read(open(path, O_RDONLY), old, sizeof(old) - 1), >, 0);
	write_file(path, value);
	waitid(P_PID, work_start(check, 1, 0), &ended, WEXITED | WNOWAIT);
	write_file(path, old);
	work_wait();
}

static void sizes(void)
{
	struct jitprof_session_open open = { sizeof(open), 0,
					     2 * JITPROF_RING_MAX, 4096, 1 };
	struct jitprof_load load = load_request(0x1000, 16, "f");
	int fd = code_open();

	load.name = (uintptr_t)zeros;
	load.name_size = JITPROF_NAME_MAX;
	EXPECT(request(fd, JITPROF_IOC_LOAD, &load), ==, 0);
	load.name_size++;
	EXPECT(request(fd, JITPROF_IOC_LOAD, &load), ==, -ENAMETOOLONG);
	load = load_request(0x1000, JITPROF_CODE_MAX, "f");
	EXPECT(request(fd, JITPROF_IOC_LOAD, &load), ==, 0);
	load.notes_size = JITPROF_NOTES_MAX + 1;
	EXPECT(request(fd, JITPROF_IOC_LOAD, &load), ==, -EMSGSIZE);

	EXPECT(device_request(JITPROF_IOC_SESSION_OPEN, &open), ==, -EFBIG);
	open.ring_size = 4096;
	open.queue_size = JITPROF_QUEUE_MAX + 1;
	EXPECT(device_request(JITPROF_IOC_SESSION_OPEN, &open), ==, -EFBIG);
}

static void sessions(void)
{
	struct jitprof_session_open req = { sizeof(req), 0, 4096, 4096, 1 };
	int fd = -1;

	for (int i = 0; i < JITPROF_SESSIONS_MAX; i++) {
		fd = device_request(JITPROF_IOC_SESSION_OPEN, &req);
		EXPECT(fd, >=, 0);
	}
	EXPECT(device_request(JITPROF_IOC_SESSION_OPEN, &req), ==, -EUSERS);
	close(fd);
	EXPECT(device_request(JITPROF_IOC_SESSION_OPEN, &req), >=, 0);
}

static void memory_runs_out_for_the_user_and_not_the_machine(void)
{
	struct sysinfo before, after;

	sysinfo(&before);
	EXPECT(fill(open_as(NOBODY), LARGE, EDQUOT), >, 4);
	sysinfo(&after);
	EXPECT((s64)(before.freeram - after.freeram), <, before.totalram / 8);
	EXPECT(try_load(open_as(NOBODY - 1), 0x1000, LARGE), ==, 0);
}

static void fill_as_two(void)
{
	struct session *session = session_open(4096, 4096);
	int first = open_as(NOBODY), second = open_as(NOBODY - 1);

	EXPECT(fill(first, 1 << 16, ENOBUFS), ==, 7);
	EXPECT(fill(second, 1 << 16, ENOBUFS), ==, 0);
	EXPECT(session_stats(session).refusals, ==, 2);
	close(first);
	EXPECT(fill(second, 1 << 16, ENOBUFS), ==, 7);
}

static void nor_can_many_users_take_it_all(void)
{
	with_limit(PARAMETERS "all_code_mb", "1", fill_as_two);
}

static void fill_regions(void)
{
	int fd = open_as(NOBODY);

	EXPECT(fill(fd, 16, ENOSPC), ==, 49);
	EXPECT(fill(open_as(NOBODY - 1), 16, ENOSPC), ==, 49);
	code_unload(fd, 16);
	EXPECT(try_load(fd, 16, 16), ==, 0);
	EXPECT(setresuid(NOBODY, -1, -1), ==, 0);
	EXPECT(device_request(JITPROF_IOC_CODE_OPEN,
			      &(struct jitprof_request){ 8 }),
	       ==, -ENOSPC);
}

static void regions(void)
{
	with_limit(PARAMETERS "user_regions", "50", fill_regions);
}

/* As newuidmap would, root gives the namespace another id than its maker's. */
static void fill_from_a_namespace(void)
{
	int ready[2], mapped[2];
	char text[64] = "";

	EXPECT(pipe(ready) | pipe(mapped), ==, 0);
	EXPECT(fill(open_as(NOBODY), 16, ENOSPC), ==, 49);
	if (!fork()) {
		enter_user_namespace(NOBODY);
		close(mapped[1]);
		EXPECT(write(ready[1], text, readlink("/proc/self", text, 16)),
		       >, 0);
		EXPECT(read(mapped[0], text, 1), ==, 1);
		EXPECT(setresuid(0, 0, 0), ==, 0);
		EXPECT(device_request(JITPROF_IOC_CODE_OPEN,
				      &(struct jitprof_request){ 8 }),
		       ==, -ENOSPC);
		_exit(0);
	}
	close(ready[1]);
	EXPECT(read(ready[0], stpcpy(text, "/proc/"), 16), >, 0);
	stpcpy(text + strlen(text), "/uid_map");
	write_file(text, "0 100000 1");
	EXPECT(write(mapped[1], "", 1), ==, 1);
	work_wait();
}

static void a_user_namespace_brings_no_more(void)
{
	with_limit(PARAMETERS "user_regions", "50", fill_from_a_namespace);
}

static void hurry(void)
{
	struct jitprof_move move = { sizeof(move), .from = 16, .to = 16 };
	int fd = open_as(NOBODY - 2), ret;

	EXPECT(fill(fd, 16, EAGAIN), >=, 19);
	EXPECT(fill(open_as(NOBODY - 3), 1 << 15, EAGAIN), <=, 2);
	EXPECT(try_load(open_as(NOBODY - 4), 16, 16), ==, 0);
	sleep(2);
	EXPECT(try_load(fd, 16, 16), ==, 0);
	while (!(ret = request(fd, JITPROF_IOC_MOVE, &move)))
		;
	EXPECT(ret, ==, -EAGAIN);
	EXPECT(request(fd, JITPROF_IOC_MOVE, &move), ==, -ENOENT);

	close(fd);
	EXPECT(setresuid(NOBODY - 2, -1, -1), ==, 0);
	for (int i = 0;
	     (fd = device_request(JITPROF_IOC_CODE_OPEN,
				  &(struct jitprof_request){ 8 })) >= 0;
	     i++) {
		EXPECT(i, <, 1000);
		close(fd);
	}
	EXPECT(fd, ==, -EAGAIN);
}

static void rate(void)
{
	with_limit(PARAMETERS "user_rate", "20", hurry);
}

static void load_nearly_a_queue(void)
{
	EXPECT(try_load(code_open(), 0x1000, (1 << 14) - 200), ==, 0);
}

static void a_flood_leaves_room_for_other_users_events(void)
{
	struct session *session = session_open(4096, 1 << 14);
	const struct jitprof_code_record *code;
	int fd = code_open();
	u64 time;

	work_start(load_nearly_a_queue, 1, NOBODY);
	work_wait();
	work_start(work_flood, 3, NOBODY);
	work_wait();
	EXPECT(session_stats(session).code_lost, >, 0);
	time = code_load(fd, 0x1000, 16,
			 "a name that is longer than the flood's");
	do {
		code = session_next_code(session);
		EXPECT(code, !=, NULL);
	} while (code->record.type != JITPROF_RECORD_LOAD);
	EXPECT(code->record.time, ==, time);
}

int main(void)
{
	static const struct test tests[] = {
		TEST(sizes),
		TEST(sessions),
		TEST(memory_runs_out_for_the_user_and_not_the_machine),
		TEST(nor_can_many_users_take_it_all),
		TEST(regions),
		TEST(a_user_namespace_brings_no_more),
		TEST(rate),
		TEST(a_flood_leaves_room_for_other_users_events),
	};

	return run_tests(tests, ARRAY_SIZE(tests));
}
