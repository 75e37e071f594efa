// SPDX-License-Identifier: GPL-2.0-only
/*
 * What a prologue carries over to the next journal of a series, and what it leaves out.
 * Most tests rotate twice, since the second prologue is made from the first.
 */

#include "base/clock.h"
#include "format/jitdump/format.h"
#include "journal-builder.h"
#include "journal/record.h"
#include "protocol/agent-log.h"
#include "unit.h"

enum {
	PARENT = 10,
	CHILD,
	OTHER,
	WORKER = 100,
	BRIEF
};
enum {
	A = 0x10000,
	B = 0x20000,
	C = 0x30000,
	D = 0x40000
};

static void begin(void)
{
	build_begin();
	build_exec(PARENT, "parent");
}

static void rotate_twice(void)
{
	build_rotate();
	build_rotate();
}

UNIT_TEST(loaded_code_and_mappings_survive_rotations)
{
	begin();
	build_load(PARENT, A, "staying");
	build_move(PARENT, build_load(PARENT, B, "moved"), C);
	build_mmap(PARENT, D, "/lib/libmapped.so");
	rotate_twice();
	expect_name(PARENT, A, "staying");
	expect_name(PARENT, B, NAME_UNKNOWN);
	expect_name(PARENT, C, "moved");
	expect_name(PARENT, D, "libmapped.so+0x0");
	build_finish();
}

UNIT_TEST(carried_code_can_still_be_moved_and_unloaded)
{
	u64 id;

	begin();
	id = build_load(PARENT, A, "carried");
	build_rotate();
	build_move(PARENT, id, B);
	expect_name(PARENT, A, NAME_UNKNOWN);
	expect_name(PARENT, B, "carried");
	build_unload(PARENT, id);
	expect_name(PARENT, B, NAME_UNKNOWN);
	build_finish();
}

UNIT_TEST(replaced_and_unloaded_code_is_left_out_of_the_prologue)
{
	begin();
	build_load(PARENT, A, "replaced");
	build_load(PARENT, A, "successor");
	build_unload(PARENT, build_load(PARENT, B, "unloaded"));
	build_load_sized(PARENT, C, 2 * CODE_SIZE, "half_covered");
	build_load(PARENT, C, "covering");
	build_rotate();
	ck_assert(prologue_has("successor"));
	ck_assert(!prologue_has("replaced"));
	ck_assert(!prologue_has("unloaded"));
	expect_name(PARENT, A, "successor");
	expect_name(PARENT, B, NAME_UNKNOWN);
	expect_name(PARENT, C, "covering");
	expect_name(PARENT, C + CODE_SIZE, "half_covered");
	build_finish();
}

UNIT_TEST(code_in_doubt_after_a_loss_gets_no_name_back_by_a_rotation)
{
	begin();
	build_load(PARENT, A, "doubtful");
	build_code_lost(PARENT);
	build_rotate();
	expect_name(PARENT, A, NAME_UNKNOWN);
	build_finish();
}

UNIT_TEST(ended_processes_and_programs_are_left_out_of_the_prologue)
{
	begin();
	build_exec(OTHER, "ended_process");
	build_load(OTHER, A, "ended_code");
	build_exit(OTHER, OTHER);
	build_load(PARENT, A, "before_exec");
	build_exec(PARENT, "next_program");
	build_rotate();
	ck_assert(prologue_has("next_program"));
	ck_assert(!prologue_has("ended_"));
	ck_assert(!prologue_has("before_exec"));
	expect_name(PARENT, A, NAME_UNKNOWN);
	build_finish();
}

UNIT_TEST(a_child_has_its_inherited_code_after_its_parent_has_ended)
{
	u64 id;

	begin();
	build_load(PARENT, A, "inherited");
	id = build_load(PARENT, B, "unloaded_by_parent");
	build_fork(CHILD, PARENT);
	build_unload(PARENT, id);
	build_load(PARENT, A, "after_fork");
	build_exit(PARENT, PARENT);
	rotate_twice();
	expect_name(CHILD, A, "inherited");
	expect_name(CHILD, B, "unloaded_by_parent");

	build_exit(CHILD, CHILD);
	build_rotate();
	ck_assert(!prologue_has("inherited"));
	build_finish();
}

UNIT_TEST(code_that_is_carried_for_a_child_stays_unloaded_in_the_parent)
{
	u64 id;

	begin();
	id = build_load(PARENT, A, "inherited");
	build_fork(CHILD, PARENT);
	build_unload(PARENT, id);
	rotate_twice();
	expect_name(CHILD, A, "inherited");
	expect_name(PARENT, A, NAME_UNKNOWN);
	build_finish();
}

UNIT_TEST(living_threads_have_their_latest_names_after_rotations)
{
	begin();
	build_thread(PARENT, WORKER);
	build_thread_name(PARENT, WORKER, "old_name");
	build_thread_name(PARENT, WORKER, "worker");
	build_thread(PARENT, BRIEF);
	build_thread_name(PARENT, BRIEF, "brief");
	build_exit(PARENT, BRIEF);
	build_thread_name(PARENT, PARENT, "main");
	build_rotate();
	ck_assert(!prologue_has("old_name"));
	ck_assert(!prologue_has("brief"));
	build_rotate();
	expect_thread_name(PARENT, PARENT, "main");
	expect_thread_name(PARENT, WORKER, "worker");
	build_finish();
}

UNIT_TEST(a_perf_map_goes_on_in_the_middle_of_a_line)
{
	begin();
	build_perf_map(PARENT, "10000 100 replaced\n");
	build_perf_map(PARENT, "10000 100 successor\n20000 100 cut_in");
	rotate_twice();
	ck_assert(!prologue_has("replaced"));
	build_perf_map(PARENT, "_two\n");
	expect_name(PARENT, A, "successor");
	expect_name(PARENT, B, "cut_in_two");
	build_finish();
}

static GByteArray *dump_create(u32 pid)
{
	struct jitdump_header header = { JITDUMP_MAGIC, JITDUMP_VERSION,
					 sizeof(header), JITDUMP_MACHINE,
					 .pid = pid };

	return g_byte_array_append(g_byte_array_new(), (const u8 *)&header,
				   sizeof(header));
}

static void dump_load(GByteArray *dump, u32 pid, u64 time, u64 addr,
		      const char *name)
{
	static const u8 code[CODE_SIZE];
	struct jitdump_load load = { pid,  pid,		 addr,
				     addr, sizeof(code), dump->len };
	struct jitdump_prefix prefix = {
		JITDUMP_LOAD,
		sizeof(prefix) + sizeof(load) + strlen(name) + 1 + sizeof(code),
		time
	};

	g_byte_array_append(dump, (const u8 *)&prefix, sizeof(prefix));
	g_byte_array_append(dump, (const u8 *)&load, sizeof(load));
	g_byte_array_append(dump, (const u8 *)name, strlen(name) + 1);
	g_byte_array_append(dump, code, sizeof(code));
}

/* The last record has only its first @written bytes when the series rotates. */
static void check_torn_jitdump(u32 written)
{
	g_autoptr(GByteArray) dump = dump_create(PARENT);
	u32 cut;

	begin();
	dump_load(dump, PARENT, build_tick(), A, "first");
	dump_load(dump, PARENT, build_tick(), B, "replaced");
	dump_load(dump, PARENT, build_tick(), B, "successor");
	cut = dump->len + written;
	dump_load(dump, PARENT, build_tick(), C, "torn");
	build_file(PARENT, JOURNAL_JITDUMP, dump->data, cut);
	expect_name(PARENT, B, "successor");
	rotate_twice();
	ck_assert(!prologue_has("replaced"));

	dump_load(dump, PARENT, build_tick(), D, "next");
	build_file(PARENT, JOURNAL_JITDUMP, dump->data + cut, dump->len - cut);
	expect_name(PARENT, A, "first");
	expect_name(PARENT, B, "successor");
	expect_name(PARENT, C, "torn");
	expect_name(PARENT, D, "next");
	ck_assert_uint_eq(build_finish()->quality.announced.broken_dumps, 0);
}

UNIT_TEST(a_jitdump_goes_on_in_the_middle_of_a_records_prefix)
{
	check_torn_jitdump(sizeof(struct jitdump_prefix) / 2);
}

UNIT_TEST(a_jitdump_goes_on_in_the_middle_of_a_records_code)
{
	check_torn_jitdump(CODE_SIZE);
}

static void build_view(u32 pid, u32 inner_pid, s64 clock_offset)
{
	struct journal_view view = {
		RECORD_HEAD(view, JOURNAL_VIEW, build_tick()), pid, inner_pid,
		.clock_offset = clock_offset
	};

	build_record(&view);
}

UNIT_TEST(a_containers_latest_clock_survives_rotations)
{
	const s64 offset = 500 * NSEC_PER_SEC;
	g_autoptr(GByteArray) dump = dump_create(1);

	begin();
	build_view(PARENT, 1, 0);
	build_view(PARENT, 1, offset);
	rotate_twice();
	expect_name(PARENT, A, NAME_UNKNOWN);
	dump_load(dump, 1, build_tick() + offset, A, "contained");
	build_file(PARENT, JOURNAL_JITDUMP, dump->data, dump->len);
	expect_name(PARENT, A, "contained");
	build_finish();
}

/* @text may have NULs in it, and the last of its @text_size bytes is one. */
static void log_record(const void *head, size_t head_size, const void *text,
		       size_t text_size)
{
	size_t size = ALIGN8(head_size + text_size);
	struct jitprof_record *record = g_malloc0(size);

	memcpy(record, head, head_size);
	memcpy((u8 *)record + head_size, text, text_size);
	record->size = size;
	build_file(PARENT, JOURNAL_AGENT_LOG, record, size);
	g_free(record);
}

UNIT_TEST(a_thread_in_a_container_has_its_runtimes_name_after_rotations)
{
	struct journal_thread_view view = { .pid = PARENT,
					    .tid = WORKER,
					    .inner_tid = 2 };
	struct agent_thread thread = { { AGENT_THREAD },
				       .runtime_id = 1,
				       .tid = view.inner_tid };

	begin();
	build_thread(PARENT, WORKER);
	build_view(PARENT, 1, 0);
	view.record = (struct jitprof_record)RECORD_HEAD(view,
							 JOURNAL_THREAD_VIEW,
							 build_tick());
	build_record(&view);
	thread.record.time = build_tick();
	log_record(&thread, sizeof(thread), "pool-1", sizeof("pool-1"));
	rotate_twice();
	expect_thread_name(PARENT, WORKER, "pool-1");
	build_finish();
}

static void log_method(u64 id, const char *name)
{
	struct agent_method method = { { AGENT_METHOD, .time = build_tick() },
				       id,
				       .size = 1 };
	/* The second NUL is the empty name of the method's file. */
	g_autofree char *text = g_strdup_printf("%s%c", name, 0);

	log_record(&method, sizeof(method), text, strlen(name) + 2);
}

/* Returns the event's time. */
static u64 log_monitor_event(enum agent_record_type type, u64 waiter,
			     u64 method)
{
	struct agent_event event = {
		{ type, .time = build_tick() }, waiter, PARENT, .depth = 1
	};
	struct {
		struct agent_frame frame;
		char class[8];
	} rest = { { method }, "LLock;" };

	log_record(&event, sizeof(event), &rest, sizeof(rest));
	return event.record.time;
}

static void check_wait(struct sample wait, const char *method, u64 from,
		       u64 until)
{
	ck_assert(wait.trace->event->is_contention);
	ck_assert_uint_eq(wait.trace->stack->depth, 2);
	ck_assert_str_eq(wait.trace->stack->frames[1]->function->name, method);
	ck_assert_uint_eq(wait.time, from);
	ck_assert_uint_eq(wait.weight, until - from);
}

UNIT_TEST(each_recording_has_its_own_part_of_a_wait_for_a_monitor)
{
	const struct profile *profile;
	u64 blocked, entered;

	begin();
	log_method(1, "done_waiting");
	log_monitor_event(AGENT_BLOCKED, 1, 1);
	log_monitor_event(AGENT_ENTERED, 1, 1);
	log_method(2, "still_waiting");
	blocked = log_monitor_event(AGENT_BLOCKED, 2, 2);
	profile = build_rotate()->profile;
	ck_assert_uint_eq(profile->samples->len, 2);
	check_wait(profile_sample_at(profile, 1), "still_waiting", blocked,
		   profile->end_time);
	ck_assert(!prologue_has("done_waiting"));

	profile = build_rotate()->profile;
	ck_assert_uint_eq(profile->samples->len, 1);
	check_wait(profile_sample_at(profile, 0), "still_waiting",
		   profile->start_time, profile->end_time);

	entered = log_monitor_event(AGENT_ENTERED, 2, 2);
	profile = build_rotate()->profile;
	ck_assert_uint_eq(profile->samples->len, 1);
	check_wait(profile_sample_at(profile, 0), "still_waiting",
		   profile->start_time, entered);

	ck_assert_uint_eq(build_finish()->profile->samples->len, 0);
}
