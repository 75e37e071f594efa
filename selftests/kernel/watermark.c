// SPDX-License-Identifier: GPL-2.0-only
/* Nothing older than a watermark arrives after it. */

#include <pthread.h>

#include "lib/client.h"

#define WORKERS_MAX 4
#define SAMPLES 4000
#define LOADS 1000
#define ROUNDS 500
#define LOADS_PER_ROUND 64

struct worker {
	pthread_t thread;
	int cpu;
};

/* What has been read of a ring or of the queue. */
struct stream {
	u64 last;
	u64 count;
};

static bool done;
/* Workers that outran the reader would make each round longer than the last. */
static int loads_allowed;

static void *work(void *arg)
{
	struct worker *worker = arg;
	int fd = code_open();

	pin_to(worker->cpu);
	while (!__atomic_load_n(&done, __ATOMIC_RELAXED)) {
		if (__atomic_sub_fetch(&loads_allowed, 1, __ATOMIC_RELAXED) >=
		    0)
			code_load(fd, 0x1000, 16, "f");
		burn(NSEC_PER_MSEC / 10);
	}
	return NULL;
}

static void check(struct stream *stream, const struct jitprof_record *record,
		  u64 watermark)
{
	EXPECT(record->time, >=, watermark);
	EXPECT(record->time, >=, stream->last);
	stream->last = record->time;
	stream->count++;
}

static void nothing_older_comes_later(void)
{
	struct session *session = session_open(1 << 22, 1 << 26);
	int count = cpus_allowed() < WORKERS_MAX ? cpus_allowed() : WORKERS_MAX;
	static struct stream rings[CPUS_MAX], queue;
	struct worker workers[WORKERS_MAX];
	u64 previous = 0, samples = 0;

	session_sample_self(session, 2000);
	for (int i = 0; i < count; i++) {
		workers[i].cpu = i;
		EXPECT(pthread_create(&workers[i].thread, NULL, work,
				      &workers[i]),
		       ==, 0);
	}

	for (int round = 0;
	     round < ROUNDS || samples < SAMPLES || queue.count < LOADS;
	     round++) {
		u64 watermark = session_watermark(session);
		const struct jitprof_code_record *code;
		const struct jitprof_record *sample;

		EXPECT(watermark, >, previous);
		for (u32 cpu = 0; cpu < session->nr_cpus; cpu++) {
			for (; (sample = session_next_sample(session, cpu));
			     samples++)
				check(&rings[cpu], sample, previous);
		}
		while (queue.last < watermark &&
		       (code = session_next_code(session)))
			check(&queue, &code->record, previous);
		previous = watermark;
		__atomic_store_n(&loads_allowed, LOADS_PER_ROUND,
				 __ATOMIC_RELAXED);
	}

	__atomic_store_n(&done, true, __ATOMIC_RELAXED);
	for (int i = 0; i < count; i++)
		pthread_join(workers[i].thread, NULL);
}

static void it_lies_between_the_events_around_it(void)
{
	struct session *session = session_open(4096, 4096);
	int fd = code_open();

	for (int turn = 0; turn < 200; turn++) {
		u64 load, watermark;

		pin_to(turn % cpus_allowed());
		load = code_load(fd, 0x1000, 16, "f");
		pin_to((turn + 1) % cpus_allowed());
		watermark = session_watermark(session);
		EXPECT(load, <, watermark);
		pin_to(turn % cpus_allowed());
		EXPECT(code_unload(fd, 0x1000), >, watermark);
	}
}

int main(void)
{
	static const struct test tests[] = {
		TEST(nothing_older_comes_later),
		TEST(it_lies_between_the_events_around_it),
	};

	return run_tests(tests, ARRAY_SIZE(tests));
}
