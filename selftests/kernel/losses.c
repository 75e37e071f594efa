// SPDX-License-Identifier: GPL-2.0-only
/* Nothing is dropped without being counted. */

#include <poll.h>
#include <unistd.h>

#include "lib/client.h"

struct counts {
	u64 samples;
	u64 told;
};

static void drain(struct session *session, struct counts *counts)
{
	const struct jitprof_lost_record *lost;

	for (u32 cpu = 0; cpu < session->nr_cpus; cpu++) {
		while ((lost = session_next_sample(session, cpu))) {
			if (lost->record.type == JITPROF_RECORD_SAMPLE)
				counts->samples++;
			else
				counts->told += lost->count;
		}
	}
}

static void burn_until_lost(struct session *session, u64 count)
{
	for (int i = 0; session_stats(session).samples_lost < count; i++) {
		EXPECT(i, <, 1000);
		burn(10 * NSEC_PER_MSEC);
	}
}

/* A short sample may still fit where longer ones did not, and then tells of the gap. */
static void lose_at_the_end(struct session *session, u64 count)
{
	struct jitprof_stats stats;
	u64 delivered;

	do {
		EXPECT(request_bare(session->fd, JITPROF_IOC_STOP), ==, 0);
		stats = session_stats(session);
		delivered = stats.samples_taken - stats.samples_lost;

		session_sample_self(session, 1000);
		burn_until_lost(session, stats.samples_lost + count);
		EXPECT(request_bare(session->fd, JITPROF_IOC_STOP), ==, 0);
		stats = session_stats(session);
	} while (stats.samples_taken - stats.samples_lost != delivered);
}

static void taken_is_delivered_plus_lost(void)
{
	struct session *session = session_open(4096, 4096);
	struct pollfd wanted = { session->fd, POLLIN };
	struct counts counts = { 0 };
	struct jitprof_stats stats;

	pin_to(0);
	EXPECT(poll(&wanted, 1, 0), ==, 0);
	session_sample_self(session, 1000);
	burn_until_lost(session, 50);
	EXPECT(poll(&wanted, 1, 0), ==, 1);

	/* With room again, the ring tells of the gap before its next sample. */
	drain(session, &counts);
	burn_until_lost(session, session_stats(session).samples_lost + 50);
	lose_at_the_end(session, 10);
	drain(session, &counts);

	stats = session_stats(session);
	EXPECT(stats.samples_taken, ==, counts.samples + stats.samples_lost);
	EXPECT(counts.told, >=, 50);
	EXPECT(counts.told + 10, <=, stats.samples_lost);
}

static void a_full_queue_says_where_it_dropped(void)
{
	struct session *session = session_open(4096, 1024);
	const struct jitprof_code_record *code;
	u64 stamps[100], after;
	int fd = code_open();
	size_t kept = 0;

	for (size_t i = 0; i < ARRAY_SIZE(stamps); i++)
		stamps[i] = code_load(fd, 0x1000 + i * 16, 16, "f");

	while ((code = session_next_code(session)) &&
	       code->record.type == JITPROF_RECORD_LOAD)
		EXPECT(code->record.time, ==, stamps[kept++]);
	EXPECT(code, !=, NULL);
	EXPECT(code->record.type, ==, JITPROF_RECORD_CODE_LOST);
	EXPECT(code->record.time, ==, stamps[kept]);
	EXPECT(((const struct jitprof_lost_record *)code)->count, ==,
	       ARRAY_SIZE(stamps) - kept);
	EXPECT(((const struct jitprof_lost_record *)code)->pid, ==, getpid());
	EXPECT(session_stats(session).code_lost, ==, ARRAY_SIZE(stamps) - kept);

	after = code_load(fd, 0x100, 16, "f");
	EXPECT(session_next_code(session)->record.time, ==, after);
}

static void samples_do_not_crowd_out_code(void)
{
	struct session *session = session_open(4096, 4096);
	u64 time;

	session_sample_self(session, 1000);
	burn_until_lost(session, 10);
	time = code_load(code_open(), 0x1000, 16, "f");
	EXPECT(session_next_code(session)->record.time, ==, time);
}

int main(void)
{
	static const struct test tests[] = {
		TEST(taken_is_delivered_plus_lost),
		TEST(a_full_queue_says_where_it_dropped),
		TEST(samples_do_not_crowd_out_code),
	};

	return run_tests(tests, ARRAY_SIZE(tests));
}
