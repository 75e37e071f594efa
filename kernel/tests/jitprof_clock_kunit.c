// SPDX-License-Identifier: GPL-2.0-only
/* The floor clock, built over a clock that reads what each test says. */

#include <kunit/test.h>
#include <linux/ktime.h>

static u64 readings[2];
static unsigned int nr_read;

#define ktime_get_mono_fast_ns() (readings[nr_read++ % 2])
#include "../clock.c"

/* A stamp reads the clock twice. */
static u64 stamp_reading(u64 first, u64 second)
{
	u64 stamp;

	readings[0] = first;
	readings[1] = second;
	nr_read = 0;

	preempt_disable();
	stamp = jitprof_clock_stamp();
	preempt_enable();
	return stamp;
}

static u64 stamp_at(u64 time)
{
	return stamp_reading(time, time);
}

static void expect_clamps(struct kunit *test, u64 count, u64 largest)
{
	u64 actual_count, actual_largest;

	jitprof_clock_clamps(&actual_count, &actual_largest);
	KUNIT_EXPECT_EQ(test, actual_count, count);
	KUNIT_EXPECT_EQ(test, actual_largest, largest);
}

static void good_clock_is_left_alone(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, stamp_at(1000), 1000);
	KUNIT_EXPECT_EQ(test, stamp_at(1001), 1001);
	KUNIT_EXPECT_EQ(test, stamp_at(BIT_ULL(40)), BIT_ULL(40));
	expect_clamps(test, 0, 0);
}

static void clock_steps_back(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, stamp_at(5000), 5000);
	KUNIT_EXPECT_EQ(test, stamp_at(3000), 5001);
	KUNIT_EXPECT_EQ(test, stamp_at(4000), 5002);
	KUNIT_EXPECT_EQ(test, stamp_at(6000), 6000);
	expect_clamps(test, 2, 2001);
}

static void clock_stands_still(struct kunit *test)
{
	for (int i = 0; i < 1000; i++)
		KUNIT_ASSERT_EQ(test, stamp_at(5000), 5000 + i);
	KUNIT_EXPECT_EQ(test, stamp_at(7000), 7000);
	expect_clamps(test, 999, 999);
}

static void clock_jumps_once(struct kunit *test)
{
	KUNIT_EXPECT_EQ(test, stamp_reading(S64_MAX, 1000), 1000);
	KUNIT_EXPECT_EQ(test, stamp_reading(2000, S64_MAX), 2000);
	KUNIT_EXPECT_EQ(test, stamp_reading(U64_MAX, 3000), 3000);
	KUNIT_EXPECT_EQ(test, stamp_at(4000), 4000);
	expect_clamps(test, 0, 0);
}

static void reset_forgets_a_floor_in_the_future(struct kunit *test)
{
	stamp_at(BIT_ULL(60));
	KUNIT_EXPECT_EQ(test, stamp_at(1000), BIT_ULL(60) + 1);

	jitprof_clock_reset();
	KUNIT_EXPECT_EQ(test, stamp_at(1000), 1000);
	expect_clamps(test, 0, 0);
}

static void stamp_here(void *ret)
{
	*(u64 *)ret = jitprof_clock_stamp();
}

static void cpus_share_the_floor(struct kunit *test)
{
	u64 stamp, count = 0;
	int cpu;

	stamp_at(5000);
	for_each_online_cpu(cpu) {
		smp_call_function_single(cpu, stamp_here, &stamp, true);
		KUNIT_EXPECT_EQ(test, stamp, 5000 + ++count);
	}
	expect_clamps(test, count, count);
}

static int clock_test_init(struct kunit *test)
{
	jitprof_clock_reset();
	return 0;
}

static struct kunit_case clock_cases[] = {
	KUNIT_CASE(good_clock_is_left_alone),
	KUNIT_CASE(clock_steps_back),
	KUNIT_CASE(clock_stands_still),
	KUNIT_CASE(clock_jumps_once),
	KUNIT_CASE(reset_forgets_a_floor_in_the_future),
	KUNIT_CASE(cpus_share_the_floor),
	{}
};

static struct kunit_suite clock_suite = {
	.name = "jitprof_clock",
	.init = clock_test_init,
	.test_cases = clock_cases,
};

kunit_test_suite(clock_suite);

MODULE_DESCRIPTION("KUnit tests for jitprof's clock");
MODULE_LICENSE("GPL");
