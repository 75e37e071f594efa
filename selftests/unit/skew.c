// SPDX-License-Identifier: GPL-2.0-only

#include "capture/order/causal-order.h"
#include "journal/record.h"
#include "source/skew.h"
#include "unit.h"

static void weigh(struct cpu_offset *cpu, u64 before, u64 remote, u64 after)
{
	skew_weigh(cpu, &(struct jitprof_probe){ .before = before,
						 .remote = remote,
						 .after = after });
}

UNIT_TEST(a_reading_within_the_round_trip_proves_no_skew)
{
	struct cpu_offset cpu = { 0 };

	weigh(&cpu, 1000, 9000, 9000);
	weigh(&cpu, 1000, 1000, 1020);
	weigh(&cpu, 1000, 1400, 1500);
	ck_assert_int_eq(cpu.offset, 0);
	ck_assert_uint_eq(cpu.error, 10);
}

UNIT_TEST(the_probe_that_proves_most_counts)
{
	struct cpu_offset cpu = { 0 };

	weigh(&cpu, 5000, 4000, 5002);
	weigh(&cpu, 5000, 3010, 5020);
	weigh(&cpu, 5000, 3500, 9000);
	ck_assert_int_eq(cpu.offset, -2000);
	ck_assert_uint_eq(cpu.error, 10);
}

UNIT_TEST(a_jump_of_the_home_clock_is_no_slow_round_trip)
{
	struct jitprof_probe probe = {
		.before = 1000, .remote = 11010, .after = 8000, .elapsed = 20
	};
	struct cpu_offset cpu = { 0 };

	skew_weigh(&cpu, &probe);
	ck_assert_int_eq(cpu.offset, 9990);
	ck_assert_uint_eq(cpu.error, 20);
}

static void add_fork(struct causal_order *order, u64 time, u32 pid, u32 parent)
{
	struct journal_fork fork = { RECORD_HEAD(fork, JOURNAL_FORK, time), pid,
				     pid, parent, parent };

	causal_order_add(order, &fork.record);
}

static void add_exec(struct causal_order *order, u64 time, u32 pid)
{
	struct journal_comm comm = { RECORD_HEAD(comm, JOURNAL_COMM, time), pid,
				     pid, JOURNAL_COMM_EXEC };

	causal_order_add(order, &comm.record);
}

static void add_mmap(struct causal_order *order, u64 time, u32 pid)
{
	struct journal_mmap map = { RECORD_HEAD(map, JOURNAL_MMAP, time), pid };

	causal_order_add(order, &map.record);
}

static void add_exit(struct causal_order *order, u64 time, u32 pid)
{
	struct journal_task task = { RECORD_HEAD(task, JOURNAL_EXIT, time), pid,
				     pid };

	causal_order_add(order, &task.record);
}

static void describe(void *text, struct jitprof_record *record)
{
	static const char *const kinds[] = { "fork", "exec", "exit", "mmap" };

	g_string_append_printf(text, "%s@%llu ",
			       kinds[record->type - JOURNAL_FORK],
			       record->time);
}

static void expect_released(struct causal_order *order, u64 horizon, u64 skew,
			    const char *expected)
{
	g_autoptr(GString) text = g_string_new(NULL);

	ck_assert_uint_eq(causal_order_release(order, horizon, skew, describe,
					       text),
			  horizon - 2 * skew);
	ck_assert_str_eq(text->str, expected);
}

UNIT_TEST(without_skew_process_events_keep_their_times)
{
	struct causal_order *order = causal_order_create();

	add_exec(order, 110, 7);
	add_mmap(order, 105, 7);
	add_exit(order, 120, 7);
	expect_released(order, 120, 0, "mmap@105 exec@110 ");
	causal_order_destroy(order);
}

UNIT_TEST(effects_follow_their_causes_under_skew)
{
	struct causal_order *order = causal_order_create();

	add_mmap(order, 101, 7);
	add_exec(order, 104, 7);
	add_fork(order, 108, 7, 1);
	add_exit(order, 130, 7);
	expect_released(order, 115, 10, "");
	expect_released(order, 200, 10, "fork@98 exec@98 mmap@98 exit@140 ");
	causal_order_destroy(order);
}

UNIT_TEST(a_birth_beyond_the_skew_is_no_cause)
{
	struct causal_order *order = causal_order_create();

	add_mmap(order, 100, 7);
	add_exec(order, 111, 7);
	expect_released(order, 200, 10, "mmap@90 exec@101 ");
	causal_order_destroy(order);
}

UNIT_TEST(reused_ids_hold_nothing_back)
{
	struct causal_order *order = causal_order_create();

	add_fork(order, 100, 7, 8);
	add_fork(order, 101, 8, 7);
	expect_released(order, 200, 10, "fork@91 fork@91 ");
	causal_order_destroy(order);
}
