// SPDX-License-Identifier: GPL-2.0-only
/* What is complete before something else begins has the smaller stamp. */

#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>

#include "lib/client.h"

#define TURNS 3000
#define CODE 0x1000

/* Threads on different CPUs take turns, and each turn announces code. */
static struct {
	int fd, players;
	sem_t turns[CPUS_MAX];
	u64 stamp, clock;
	int clock_steps_back;
} relay;

static void *play(void *arg)
{
	int self = (int)((sem_t *)arg - relay.turns);

	pin_to(self);
	for (int turn = self; turn < TURNS; turn += relay.players) {
		u64 stamp, clock;

		sem_wait(&relay.turns[self]);
		stamp = code_load(relay.fd, CODE, 16, "f");
		clock = monotonic_ns();
		EXPECT(stamp, >, relay.stamp);
		relay.clock_steps_back += clock < relay.clock;
		relay.stamp = stamp;
		relay.clock = clock;
		sem_post(&relay.turns[(self + 1) % relay.players]);
	}
	return NULL;
}

static void need_two_cpus(void)
{
	if (cpus_allowed() < 2)
		skip("this needs two CPUs");
}

static void loads_on_different_cpus_are_in_order(void)
{
	struct session *session = session_open(4096, 1 << 24);
	const struct jitprof_code_record *code;
	pthread_t threads[CPUS_MAX];
	u64 last = 0, count = 0;

	need_two_cpus();
	relay.fd = code_open();
	relay.players = cpus_allowed();
	for (int i = 0; i < relay.players; i++)
		sem_init(&relay.turns[i], 0, !i);
	for (int i = 0; i < relay.players; i++)
		EXPECT(pthread_create(&threads[i], NULL, play, &relay.turns[i]),
		       ==, 0);
	for (int i = 0; i < relay.players; i++)
		pthread_join(threads[i], NULL);

	for (; (code = session_next_code(session)); count++) {
		EXPECT(code->record.time, >, last);
		last = code->record.time;
	}
	/* Each load but the first evicts the one before. */
	EXPECT(count, ==, 2 * TURNS - 1);
	printf("# CLOCK_MONOTONIC stepped back in %d of %d turns\n",
	       relay.clock_steps_back, TURNS);
}

/* Returns the count of samples that have come, all of them within the bounds. */
static int expect_samples_between(struct session *session, u64 from, u64 to)
{
	const struct jitprof_record *sample;
	int count = 0;

	for (u32 cpu = 0; cpu < session->nr_cpus; cpu++) {
		for (; (sample = session_next_sample(session, cpu)); count++) {
			EXPECT(sample->time, >, from);
			EXPECT(sample->time, <, to);
		}
	}
	return count;
}

/* Samples are taken on one CPU, between two loads on another. */
static void samples_fall_between_the_loads_around_them(void)
{
	struct session *session = session_open(1 << 20, 4096);
	int fd = code_open(), samples = 0;

	need_two_cpus();
	for (int turn = 0; turn < 40 || samples < 100; turn++) {
		u64 before, after;

		EXPECT(turn, <, 4000);
		pin_to(turn % 2);
		before = code_load(fd, CODE, 16, "f");

		pin_to(!(turn % 2));
		session_sample_self(session, 5000);
		burn(5 * NSEC_PER_MSEC);
		EXPECT(request_bare(session->fd, JITPROF_IOC_STOP), ==, 0);

		pin_to(turn % 2);
		after = code_load(fd, CODE, 16, "f");
		samples += expect_samples_between(session, before, after);
	}
}

/* A stamp leaves the CPU's own clock only by a clamp, which is counted. */
static void stamps_are_the_time_plus_a_known_clamp(void)
{
	struct session *session = session_open(4096, 4096);
	int fd = code_open();

	for (int turn = 0; turn < 200; turn++) {
		u64 before, stamp, after;

		pin_to(turn % cpus_allowed());
		before = monotonic_ns();
		stamp = code_load(fd, CODE, 16, "f");
		after = monotonic_ns();
		EXPECT(stamp, >=, before);
		EXPECT(stamp, <=, after + session_stats(session).largest_clamp);
	}
}

int main(void)
{
	static const struct test tests[] = {
		TEST(loads_on_different_cpus_are_in_order),
		TEST(samples_fall_between_the_loads_around_them),
		TEST(stamps_are_the_time_plus_a_known_clamp),
	};

	return run_tests(tests, ARRAY_SIZE(tests));
}
