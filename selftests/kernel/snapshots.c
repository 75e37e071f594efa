// SPDX-License-Identifier: GPL-2.0-only
/* What a session hears of code, when it was there first and when it was not. */

#include <string.h>
#include <unistd.h>

#include "lib/client.h"

#define QUEUE_SIZE (1 << 20)

static const struct jitprof_code_record *expect_next(struct session *session,
						     u32 type, u64 addr,
						     u64 since)
{
	const struct jitprof_code_record *code = session_next_code(session);

	EXPECT(code, !=, NULL);
	EXPECT(code->record.type, ==, type);
	EXPECT(code->addr, ==, addr);
	EXPECT(code->since, ==, since);
	EXPECT(code->record.time, >=, since);
	return code;
}

static void a_load_arrives_whole(void)
{
	static const char bytes[] = "code!", notes[] = "opaque..";
	struct jitprof_load req = load_request((uintptr_t)bytes, 5, "name");
	struct session *session = session_open(4096, QUEUE_SIZE);
	const struct jitprof_code_record *code;
	char small[8];

	req.flags = 0;
	req.notes = (uintptr_t)notes;
	req.notes_size = 8;
	EXPECT(request(code_open(), JITPROF_IOC_LOAD, &req), ==, 0);

	EXPECT(read(session->fd, small, sizeof(small)), ==, -1);
	EXPECT(errno, ==, EMSGSIZE);
	code = expect_next(session, JITPROF_RECORD_LOAD, req.addr, req.time);
	EXPECT(code->tid, ==, gettid());
	EXPECT(code->record.size, ==, sizeof(*code) + 24);
	EXPECT(memcmp(code->data, "opaque..namecode!\0\0\0\0\0\0", 24), ==, 0);
}

static void every_region_ends_with_an_unload(void)
{
	struct session *session = session_open(4096, QUEUE_SIZE);
	int fd = code_open();
	u64 a = code_load(fd, 0x1000, 0x100, "a");
	u64 b = code_load(fd, 0x1100, 0x100, "b");
	u64 c = code_load(fd, 0x10ff, 1, "evicts a alone");
	u64 moved = code_move(fd, 0x10ff, 0x11ff);

	close(fd);
	expect_next(session, JITPROF_RECORD_LOAD, 0x1000, a);
	expect_next(session, JITPROF_RECORD_LOAD, 0x1100, b);
	expect_next(session, JITPROF_RECORD_UNLOAD, 0x1000, a);
	expect_next(session, JITPROF_RECORD_LOAD, 0x10ff, c);
	expect_next(session, JITPROF_RECORD_UNLOAD, 0x1100, b);
	expect_next(session, JITPROF_RECORD_MOVE, 0x11ff, moved);
	expect_next(session, JITPROF_RECORD_UNLOAD, 0x11ff, moved);
	EXPECT(session_next_code(session), ==, NULL);
}

static void a_late_session_sees_what_is_left(void)
{
	const struct jitprof_code_record *code;
	struct session *session;
	int fd = code_open();
	u64 kept, moved;

	/* Keeps the clock from being reset, so that stamps can be compared. */
	session_open(4096, QUEUE_SIZE);
	code_load(fd, 0x1000, 16, "replaced");
	kept = code_load(fd, 0x1000, 16, "kept");
	code_load(fd, 0x2000, 16, "unloaded");
	code_unload(fd, 0x2000);
	code_load(fd, 0x3000, 16, "moved");
	moved = code_move(fd, 0x3000, 0x4000);

	session = session_open(4096, QUEUE_SIZE);
	EXPECT(session_next_code(session), ==, NULL);
	EXPECT(request_bare(session->fd, JITPROF_IOC_SNAPSHOT), ==, 0);
	EXPECT(request_bare(session->fd, JITPROF_IOC_SNAPSHOT), ==, -EBUSY);

	code = expect_next(session, JITPROF_RECORD_PRESENT, 0x1000, kept);
	EXPECT(memcmp(code->data, "kept", 4), ==, 0);
	expect_next(session, JITPROF_RECORD_PRESENT, 0x4000, moved);
	EXPECT(session_next_code(session), ==, NULL);
	EXPECT(request_bare(session->fd, JITPROF_IOC_SNAPSHOT), ==, 0);
}

static void a_snapshot_is_not_held_to_the_queues_size(void)
{
	struct session *session;
	int fd = code_open();
	int seen = 0;

	for (u64 i = 1; i <= 1000; i++)
		code_load(fd, i * 16, 16, "f");
	session = session_open(4096, 512);
	EXPECT(request_bare(session->fd, JITPROF_IOC_SNAPSHOT), ==, 0);
	while (session_next_code(session))
		seen++;
	EXPECT(seen, ==, 1000);
	EXPECT(session_stats(session).code_lost, ==, 0);
}

int main(void)
{
	static const struct test tests[] = {
		TEST(a_load_arrives_whole),
		TEST(every_region_ends_with_an_unload),
		TEST(a_late_session_sees_what_is_left),
		TEST(a_snapshot_is_not_held_to_the_queues_size),
	};

	return run_tests(tests, ARRAY_SIZE(tests));
}
