// SPDX-License-Identifier: GPL-2.0-only
/* A sample gets the name of the code that was at its address, in its process, at its time. */

#include "journal-builder.h"
#include "unit.h"

enum {
	PARENT = 10,
	CHILD,
	GRANDCHILD,
	OTHER
};
enum {
	A = 0x10000,
	B = 0x20000,
	C = 0x30000
};

static void begin(void)
{
	build_begin();
	build_exec(PARENT, "parent");
	build_exec(OTHER, "other");
}

UNIT_TEST(a_load_names_its_own_bytes_in_its_own_process_from_then_on)
{
	begin();
	expect_name(PARENT, A, NAME_UNKNOWN);
	build_load(PARENT, A, "first");
	expect_name(PARENT, A, "first");
	expect_name(PARENT, A + CODE_SIZE - 1, "first");
	expect_name(PARENT, A + CODE_SIZE, NAME_UNKNOWN);
	expect_name(PARENT, A - 1, NAME_UNKNOWN);
	expect_name(OTHER, A, NAME_UNKNOWN);
	build_finish();
}

UNIT_TEST(moved_code_is_at_one_address_at_a_time)
{
	const struct code_event *move;
	const GArray *events;
	u64 id;

	begin();
	id = build_load(PARENT, A, "moving");
	expect_name(PARENT, A, "moving");
	expect_name(PARENT, B, NAME_UNKNOWN);
	build_move(PARENT, id, B);
	expect_name(PARENT, A, NAME_UNKNOWN);
	expect_name(PARENT, B, "moving");

	events = build_finish()->profile->code_events;
	ck_assert_uint_eq(events->len, 2);
	move = &g_array_index(events, struct code_event, 1);
	ck_assert_uint_eq(move->moved_from, A);
	ck_assert_uint_eq(move->addr, B);
}

UNIT_TEST(unloaded_code_names_only_earlier_samples)
{
	u64 id;

	begin();
	id = build_load(PARENT, A, "brief");
	build_load(PARENT, B, "lasting");
	expect_name(PARENT, A, "brief");
	build_unload(PARENT, id);
	expect_name(PARENT, A, NAME_UNKNOWN);
	expect_name(PARENT, B, "lasting");
	build_finish();
}

UNIT_TEST(a_reused_address_has_each_name_in_turn)
{
	u64 first, second;

	begin();
	first = build_load(PARENT, A, "first");
	expect_name(PARENT, A, "first");
	second = build_load(PARENT, A, "second");
	expect_name(PARENT, A, "second");
	/* The unload of replaced code may come late. */
	build_unload(PARENT, first);
	expect_name(PARENT, A, "second");
	build_unload(PARENT, second);
	expect_name(PARENT, A, NAME_UNKNOWN);
	build_load(PARENT, A, "third");
	expect_name(PARENT, A, "third");
	build_finish();
}

UNIT_TEST(code_that_was_loaded_over_does_not_come_back)
{
	u64 inner;

	begin();
	build_load_sized(PARENT, A, 3 * CODE_SIZE, "outer");
	inner = build_load(PARENT, A + CODE_SIZE, "inner");
	expect_name(PARENT, A + CODE_SIZE - 1, "outer");
	expect_name(PARENT, A + CODE_SIZE, "inner");
	expect_name(PARENT, A + 2 * CODE_SIZE, "outer");
	build_unload(PARENT, inner);
	expect_name(PARENT, A + CODE_SIZE, NAME_UNKNOWN);
	build_finish();
}

UNIT_TEST(a_library_that_is_mapped_over_code_ends_the_code)
{
	begin();
	build_mmap(PARENT, A, "");
	build_load(PARENT, A, "generated");
	expect_name(PARENT, A, "generated");
	build_mmap(PARENT, A, "/lib/libnew.so");
	expect_name(PARENT, A, "libnew.so+0x0");
	build_finish();
}

UNIT_TEST(a_sibling_replaces_code_in_shared_memory_but_not_in_private_memory)
{
	const u32 sibling = OTHER + 1;

	begin();
	build_shared_mmap(PARENT, A);
	build_mmap(PARENT, B, "");
	build_load(PARENT, A, "old_shared");
	build_load(PARENT, B, "old_private");
	build_shared_mmap(OTHER, A);
	build_load(OTHER, A, "unrelated");
	build_fork(CHILD, PARENT);
	build_fork(sibling, PARENT);
	expect_name(CHILD, A, "old_shared");

	build_load(sibling, A, "new_shared");
	build_load(sibling, B, "new_private");
	expect_name(CHILD, A, "new_shared");
	expect_name(PARENT, A, "new_shared");
	expect_name(sibling, A, "new_shared");
	expect_name(OTHER, A, "unrelated");
	expect_name(CHILD, B, "old_private");
	expect_name(PARENT, B, "old_private");
	expect_name(sibling, B, "new_private");
	build_finish();
}

UNIT_TEST(a_child_has_the_code_that_its_parent_had_at_the_fork)
{
	u64 id;

	begin();
	id = build_load(PARENT, A, "inherited");
	build_fork(CHILD, PARENT);
	build_unload(PARENT, id);
	build_load(PARENT, B, "of_parent");
	build_load(CHILD, C, "of_child");
	build_fork(GRANDCHILD, CHILD);

	expect_name(PARENT, A, NAME_UNKNOWN);
	expect_name(PARENT, C, NAME_UNKNOWN);
	expect_name(CHILD, A, "inherited");
	expect_name(CHILD, B, NAME_UNKNOWN);
	expect_name(GRANDCHILD, A, "inherited");
	expect_name(GRANDCHILD, C, "of_child");
	build_finish();
}

UNIT_TEST(an_exec_ends_all_code_and_a_new_thread_ends_none)
{
	begin();
	build_load(PARENT, A, "inherited");
	build_fork(CHILD, PARENT);
	build_load(CHILD, B, "own");
	build_thread(CHILD, 100);
	build_thread_name(CHILD, CHILD, "renamed");
	expect_name(CHILD, A, "inherited");
	expect_name(CHILD, B, "own");
	build_exec(CHILD, "next");
	expect_name(CHILD, A, NAME_UNKNOWN);
	expect_name(CHILD, B, NAME_UNKNOWN);
	expect_name(PARENT, A, "inherited");
	build_finish();
}

UNIT_TEST(a_reused_pid_has_nothing_of_the_process_before)
{
	begin();
	build_load(OTHER, B, "of_new_parent");
	build_fork(CHILD, PARENT);
	build_load(CHILD, A, "of_old_child");
	expect_name(CHILD, A, "of_old_child");
	expect_name(CHILD, B, NAME_UNKNOWN);
	expect_thread_name(CHILD, CHILD, "parent");
	build_exit(CHILD, CHILD);
	build_fork(CHILD, OTHER);
	expect_name(CHILD, A, NAME_UNKNOWN);
	expect_name(CHILD, B, "of_new_parent");
	expect_thread_name(CHILD, CHILD, "other");
	build_finish();
}

UNIT_TEST(after_lost_code_events_only_a_snapshot_restores_a_name)
{
	u64 confirmed;

	begin();
	confirmed = build_load(PARENT, A, "confirmed");
	build_load(PARENT, B, "doubtful");
	build_load(OTHER, A, "unaffected");
	expect_name(PARENT, B, "doubtful");
	build_code_lost(PARENT);
	expect_name(PARENT, A, "confirmed");
	expect_name(PARENT, B, NAME_UNKNOWN);
	expect_name(OTHER, A, "unaffected");
	build_present(PARENT, confirmed, A, 7);
	build_load(PARENT, C, "later");
	expect_name(PARENT, C, "later");
	ck_assert_uint_eq(build_finish()->quality.code_events_lost, 1);
}

UNIT_TEST(lost_code_events_of_no_known_process_affect_every_process)
{
	begin();
	build_load(PARENT, A, "one");
	build_load(OTHER, A, "another");
	expect_name(OTHER, A, "another");
	build_code_lost(0);
	expect_name(PARENT, A, NAME_UNKNOWN);
	expect_name(OTHER, A, NAME_UNKNOWN);
	build_finish();
}

/* A perf map has no times, so a line may have been written at any time since the last copy. */
UNIT_TEST(an_address_is_unnamed_while_a_perf_map_gives_it_another_name)
{
	const struct quality *quality;

	begin();
	build_perf_map(PARENT, "10000 100 first\n20000 100 alone\n");
	expect_name(PARENT, A, "first");
	build_perf_map(PARENT, "10000 100 second\n");
	expect_name(PARENT, A, "second");
	expect_name(PARENT, B, "alone");
	build_stop_watching_files();
	expect_name(PARENT, A, NAME_UNKNOWN);
	expect_name(PARENT, B, "alone");
	build_perf_map(PARENT, "10000 100 third\n");
	expect_name(PARENT, A, "third");

	quality = &build_finish()->quality;
	ck_assert_uint_eq(quality->contested.total, 3);
	ck_assert_int_eq(tally_main_cause(&quality->unnamed, false).flaw,
			 FLAW_CONTESTED);
}

UNIT_TEST(a_repeated_line_of_a_perf_map_is_not_contested)
{
	begin();
	build_perf_map(PARENT, "10000 100 same\n");
	build_stop_watching_files();
	expect_name(PARENT, A, "same");
	build_perf_map(PARENT, "10000 100 same\n10100 100 neighbour\n");
	expect_name(PARENT, A + CODE_SIZE, "neighbour");
	ck_assert_uint_eq(build_finish()->quality.contested.total, 0);
}
