// SPDX-License-Identifier: GPL-2.0-only
/*
 * What a sample and a load cost, beside perf's sample and a write(). In a guest of
 * scripts/vm --count-instructions, the CPU's counter is the count of instructions.
 * Usage: costs ROUNDS. Each round prints lines of "WHAT OURS THEIRS".
 */

#include <fcntl.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../kernel/lib/client.h"
#include "format/jitdump/format.h"

#define RING_SIZE (1U << 20)
#define QUEUE_SIZE (1U << 24)
#define HZ 10000
#define DEPTH 16
#define TURNS 8000000
#define SYSTEM_CALLS 200000
#define LOADS 2000
#define NAME "JS:*function_12345 /srv/app/module.js:123:45"

typedef void work_fn(void);

struct record {
	struct jitdump_prefix prefix;
	struct jitdump_load load;
	char name[sizeof(NAME)];
	u8 code[1024];
} __attribute__((packed));

static void compute(void)
{
	for (volatile u32 i = 0; i < TURNS; i++)
		;
}

static void call_kernel(void)
{
	for (u32 i = 0; i < SYSTEM_CALLS; i++)
		getppid();
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static __attribute__((noinline)) u64 count_at(int depth, work_fn *work)
{
	volatile u64 count = cpu_counter();

	if (depth) {
		count = count_at(depth - 1, work);
	} else {
		work();
		count = cpu_counter() - count;
	}
	return count;
}

static double cost_of_our_sample(work_fn *work, u64 alone)
{
	struct session *session = session_open(RING_SIZE, QUEUE_SIZE);
	struct jitprof_stats stats;
	u64 count;

	session_sample_self(session, HZ);
	count = count_at(DEPTH, work);
	stats = session_stats(session);
	EXPECT(request_bare(session->fd, JITPROF_IOC_STOP), ==, 0);
	EXPECT(stats.samples_taken, >, 100);
	EXPECT(stats.samples_lost, ==, 0);
	session_close(session);
	return (double)(count - alone) / (double)stats.samples_taken;
}

/* With the fewest fields that perf record -g ever asks for. */
static double cost_of_perfs_sample(work_fn *work, u64 alone)
{
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = NSEC_PER_SEC / HZ,
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID |
			       PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN,
	};
	int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
	size_t size = getpagesize() + RING_SIZE;
	struct perf_event_mmap_page *ring =
		mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	const struct perf_event_header *record;
	u64 count, start, end, samples = 0;

	EXPECT(ring, !=, MAP_FAILED);
	start = ring->data_head;
	count = count_at(DEPTH, work);
	end = ring->data_head;
	EXPECT(end, <, RING_SIZE / 2);
	for (u64 at = start; at < end; at += record->size) {
		record = (const void *)((u8 *)ring + ring->data_offset + at);
		samples += record->type == PERF_RECORD_SAMPLE;
	}
	EXPECT(samples, >, 100);
	munmap(ring, size);
	close(fd);
	return (double)(count - alone) / (double)samples;
}

static void compare_samples(const char *name, work_fn *work)
{
	u64 alone = count_at(DEPTH, work);
	double ours = cost_of_our_sample(work, alone);

	printf("%s %.0f %.0f\n", name, ours, cost_of_perfs_sample(work, alone));
}

/* A session is open, so each load also becomes an event. */
static u64 cost_of_load(const struct record *record)
{
	struct session *session = session_open(RING_SIZE, QUEUE_SIZE);
	struct jitprof_load req =
		load_request(1U << 20, sizeof(record->code), NAME);
	int fd = code_open();
	u64 count = cpu_counter();

	req.flags = 0;
	req.bytes = (uintptr_t)record->code;
	for (int i = 0; i < LOADS; i++, req.addr += sizeof(record->code))
		EXPECT(request(fd, JITPROF_IOC_LOAD, &req), ==, 0);
	count = cpu_counter() - count;
	EXPECT(session_stats(session).code_lost, ==, 0);
	close(fd);
	session_close(session);
	return count / LOADS;
}

static u64 cost_of_write(const struct record *record)
{
	int fd = open("/dev/shm", O_TMPFILE | O_WRONLY, 0600);
	u64 count = cpu_counter();

	for (int i = 0; i < LOADS; i++)
		EXPECT(write(fd, record, sizeof(*record)), ==, sizeof(*record));
	count = cpu_counter() - count;
	close(fd);
	return count / LOADS;
}

int main(int argc, char **argv)
{
	struct record record = { .name = NAME };

	for (int rounds = argc > 1 ? atoi(argv[1]) : 1; rounds > 0; rounds--) {
		u64 ours = cost_of_load(&record);

		printf("load %llu %llu\n", ours, cost_of_write(&record));
		compare_samples("user", compute);
		compare_samples("kernel", call_kernel);
	}
	return 0;
}
