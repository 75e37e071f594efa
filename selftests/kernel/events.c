// SPDX-License-Identifier: GPL-2.0-only
/* Other events than the clock. */

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/mman.h>
#include <unistd.h>

#include "lib/client.h"

#define PAGES 300

static int start(struct session *session, u32 type, u64 config, u64 period)
{
	struct jitprof_counter req = counter_request(100);

	req.type = type;
	req.config = config;
	req.period = period;
	req.tag = 7;
	return request(session->fd, JITPROF_IOC_COUNTER, &req);
}

/* Returns the sum of the periods of those that have kernel frames, or have none. */
static u64 add_up(struct session *session, bool in_kernel, u64 period)
{
	const struct jitprof_sample_record *sample;
	u64 sum = 0;

	EXPECT(request_bare(session->fd, JITPROF_IOC_STOP), ==, 0);
	for (u32 cpu = 0; cpu < session->nr_cpus; cpu++) {
		while ((sample = session_next_sample(session, cpu))) {
			EXPECT(sample->tag, ==, 7);
			EXPECT(sample->period, ==, period);
			EXPECT(sample->flags & JITPROF_SAMPLE_RAW, ==, 0);
			EXPECT(sample->nr_user, >, 0);
			sum += !sample->nr_kernel == !in_kernel ? period : 0;
		}
	}
	return sum;
}

static void count_faults(u64 period)
{
	struct session *session = session_open(1 << 20, 4096);
	size_t page = getpagesize();
	volatile char *memory = mmap(NULL, PAGES * page, PROT_WRITE,
				     MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	u64 faults;

	madvise((void *)memory, PAGES * page, MADV_NOHUGEPAGE);
	EXPECT(start(session, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS,
		     period),
	       ==, 0);
	for (size_t i = 0; i < PAGES; i++)
		memory[i * page] = 1;
	faults = add_up(session, false, period);
	EXPECT(faults, >=, PAGES);
	EXPECT(faults, <, PAGES + 30);
}

static void every_fault_is_a_sample(void)
{
	count_faults(1);
}

static void or_every_tenth(void)
{
	count_faults(10);
}

static void a_switch_has_the_schedulers_stack(void)
{
	struct session *session = session_open(1 << 20, 4096);

	EXPECT(start(session, PERF_TYPE_SOFTWARE,
		     PERF_COUNT_SW_CONTEXT_SWITCHES, 1),
	       ==, 0);
	for (int i = 0; i < 10; i++)
		usleep(20000);
	EXPECT(add_up(session, true, 1), >=, 5);
}

static void only_known_events_and_periods_are_taken(void)
{
	struct session *session = session_open(4096, 4096);

	EXPECT(start(session, PERF_TYPE_RAW, 0, 100000), ==, -EOPNOTSUPP);
	EXPECT(start(session, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_BPF_OUTPUT, 1),
	       ==, -EOPNOTSUPP);
	EXPECT(start(session, PERF_TYPE_HARDWARE, 1ULL << 32, 100000), ==,
	       -EOPNOTSUPP);
	EXPECT(start(session, PERF_TYPE_HARDWARE, 0,
		     JITPROF_PERIOD_MIN_HARDWARE - 1),
	       ==, -ERANGE);
	EXPECT(start(session, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, 1),
	       ==, -ERANGE);
	EXPECT(start(session, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, 0),
	       ==, -ERANGE);
	EXPECT(start(session, PERF_TYPE_TRACEPOINT, 1U << 30, 1), <, 0);
}

static void a_cgroup_must_be_one_and_go_with_a_cpu(void)
{
	struct jitprof_counter req = counter_request(100);
	int fd = session_open(4096, 4096)->fd;

	req.cgroup = open("/", O_RDONLY);
	EXPECT(request(fd, JITPROF_IOC_COUNTER, &req), ==, -EINVAL);
	req.flags = JITPROF_COUNTER_CGROUP;
	EXPECT(request(fd, JITPROF_IOC_COUNTER, &req), ==, -EINVAL);
	req.flags |= JITPROF_COUNTER_CPU;
	req.target = 0;
	EXPECT(request(fd, JITPROF_IOC_COUNTER, &req), ==, -EBADF);
}

int main(void)
{
	static const struct test tests[] = {
		TEST(every_fault_is_a_sample),
		TEST(or_every_tenth),
		TEST(a_switch_has_the_schedulers_stack),
		TEST(only_known_events_and_periods_are_taken),
		TEST(a_cgroup_must_be_one_and_go_with_a_cpu),
	};

	return run_tests(tests, ARRAY_SIZE(tests));
}
