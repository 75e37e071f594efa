// SPDX-License-Identifier: GPL-2.0-only
/*
 * What a lean journal keeps, and when a series names a period from its stock. The builder checks
 * for every journal that both give the same names as the whole journal.
 */

#include "journal-builder.h"
#include "journal/record.h"
#include "journal/sighting.h"
#include "protocol/notes.h"
#include "unit.h"

enum {
	PID = 10,
	CHILD
};
enum {
	FIRST = 0x10000,
	A = 0x20000,
	B = 0x30000,
	C = 0x40000,
	D = 0x50000
};

/* A process's first code is always kept. */
static void begin(void)
{
	build_begin();
	build_exec(PID, "program");
	build_load(PID, FIRST, "first");
}

static const u8 bytes[CODE_SIZE] = { 1, 2, 3 };

static void load_with_notes(u64 addr, const char *name, struct code code)
{
	size_t notes = notes_size(&code), length = strlen(name);
	size_t size = ALIGN8(sizeof(struct jitprof_code_record) + notes +
			     length + CODE_SIZE);
	struct jitprof_code_record *load = g_malloc0(size);
	u64 time = build_tick();

	*load = (struct jitprof_code_record){ { JITPROF_RECORD_LOAD, size,
						time },
					      PID,
					      PID,
					      .id = addr,
					      .addr = addr,
					      .since = time,
					      .code_size = CODE_SIZE,
					      .notes_size = notes,
					      .name_size = length,
					      .bytes_size = CODE_SIZE };
	notes_write(&code, load->data);
	memcpy(mempcpy(load->data + notes, name, length), bytes, CODE_SIZE);
	build_record(load);
	g_free(load);
}

/* The code gets bytes, unwind data and a tier, and has the given lines. */
static void load_described(u64 addr, const char *name,
			   const struct jitprof_line *lines, size_t nr_lines)
{
	load_with_notes(addr, name,
			(struct code){ .size = CODE_SIZE,
				       .lines = lines,
				       .nr_lines = nr_lines,
				       .tier = "hot",
				       .unwind = { bytes, 16 } });
}

static const struct code *kept(const char *name)
{
	const GPtrArray *codes = build_lean()->codemap.codes;
	struct code wanted = { .name = name, .name_size = strlen(name) };

	for (guint i = 0; i < codes->len; i++) {
		if (code_same_name(codes->pdata[i], &wanted))
			return codes->pdata[i];
	}
	return NULL;
}

UNIT_TEST(a_lean_journal_has_the_bytes_of_code_that_was_hit_and_no_others)
{
	static const struct jitprof_line lines[] = { { 0, 7, 0, "a.src" },
						     { 16, 8, 0, "a.src" } };

	begin();
	load_described(A, "hit", lines, 2);
	load_described(B, "missed", lines, 2);
	expect_name(PID, A + 16, "hit");
	build_finish();
	ck_assert(kept("hit")->bytes[2] == 3 && kept("hit")->unwind.size == 16);
	ck_assert(!kept("missed")->bytes && !kept("missed")->unwind.size);
	ck_assert_str_eq(kept("missed")->tier, "hot");
}

/* The function "inlined" covers all of the code. */
static void sight(u64 addr, const char *name)
{
	const struct jitprof_function functions[] = { { name, "a.src" },
						      { "inlined", "b.src" } };
	const struct jitprof_frame frames[] = {
		{ .line = 1 }, { .function = 1, .caller = 1, .line = 2 }
	};
	const struct jitprof_range range = { .frame = 2 };
	const struct jitprof_tree tree = { functions, frames, &range, 2, 2, 1 };
	struct code code = { addr, CODE_SIZE, strlen(name),
			     name, bytes,     .tree = &tree };
	g_autofree struct journal_sighting *sighting =
		sighting_create(PID, build_tick(), &code);

	build_record(sighting);
}

UNIT_TEST(a_lean_journal_keeps_of_a_sighting_what_samples_are_named_from)
{
	begin();
	build_load_sized(PID, A, CODE_SIZE / 2, "announced");
	build_load(PID, B, "announced_without_a_tree");
	sight(A, "overruled");
	sight(B, "adding");
	sight(C, "naming");
	expect_name(PID, A | JOURNAL_SIGHTED, "announced");
	expect_name(PID, B | JOURNAL_SIGHTED, "inlined");
	expect_name(PID, C | JOURNAL_SIGHTED, "inlined");
	build_finish();
	ck_assert(!kept("overruled")->bytes &&
		  !kept("overruled")->tree->nr_frames);
	ck_assert(!kept("adding")->bytes &&
		  kept("adding")->tree->nr_frames == 2);
	ck_assert(kept("naming")->bytes[2] == 3 &&
		  kept("naming")->tree->nr_frames == 2);
}

UNIT_TEST(a_lean_journal_leaves_out_earlier_code_that_a_later_one_still_names)
{
	begin();
	build_load(PID, A, "hit_now");
	build_load(PID, B, "hit_later");
	build_rotate();
	expect_name(PID, A, "hit_now");
	build_rotate();
	ck_assert(kept("hit_now") && !kept("hit_later"));
	build_rotate();
	expect_name(PID, B, "hit_later");
	build_finish();
	ck_assert(build_used_stock());
	ck_assert(kept("hit_later") && !kept("hit_now"));
}

UNIT_TEST(
	a_lean_journal_keeps_the_earlier_tier_of_a_function_that_is_loaded_again)
{
	begin();
	build_load(PID, A, "JS:~again /app/a.js:1:1");
	build_load(PID, B, "JS:~other /app/a.js:9:1");
	build_rotate();
	build_load(PID, C, "JS:*again /app/a.js:1:1");
	build_finish();
	ck_assert(kept("JS:~again /app/a.js:1:1"));
	ck_assert(!kept("JS:~other /app/a.js:9:1"));
}

UNIT_TEST(code_that_has_gone_still_hides_older_code_in_a_lean_journal)
{
	u64 id;

	begin();
	build_load_sized(PID, A, 2 * CODE_SIZE, "older");
	id = build_load(PID, A, "gone");
	build_fork(CHILD, PID);
	build_unload(PID, id);
	build_rotate();
	expect_name(PID, A, NAME_UNKNOWN);
	expect_name(PID, A + CODE_SIZE, "older");
	build_finish();
	ck_assert(!kept("gone")->bytes);
}

/* V8 gives an inlined function's lines the outer function's file; see runtime/v8/lines.c. */
UNIT_TEST(inlined_lines_keep_the_file_that_code_without_a_sample_has_shown)
{
	struct jitprof_line lines[5];
	const struct profile *profile;
	const struct frame *frame;

	begin();
	build_load(PID, D, "JS:~inner /app/lib/inner.js:20:1");
	for (u32 i = 0; i < ARRAY_SIZE(lines); i++)
		lines[i] = (struct jitprof_line){ 16 * i, 21 + i, 3,
						  "/app/lib/inner.js" };
	load_described(A, "JS:^inner /app/lib/inner.js:20:1", lines,
		       ARRAY_SIZE(lines));
	for (u32 i = 0; i < ARRAY_SIZE(lines); i++)
		lines[i].file = "/app/outer.js";
	load_described(B, "JS:*outer /app/outer.js:1:1", lines,
		       ARRAY_SIZE(lines));
	build_rotate();
	build_rotate();
	expect_name(PID, B + 16, "outer");
	profile = build_finish()->profile;

	frame = ((struct trace *)profile->traces.by_id->pdata[0])
			->stack->frames[0];
	ck_assert_pstr_eq(frame->inlined_from.file, "/app/lib/inner.js");
	ck_assert(build_used_stock());
	ck_assert(!kept("JS:^inner /app/lib/inner.js:20:1"));
}

UNIT_TEST(a_stock_is_not_used_once_code_has_changed)
{
	begin();
	build_load(PID, A, "old");
	build_rotate();
	build_rotate();
	build_rotate();
	ck_assert(build_used_stock());

	build_load(PID, A, "new");
	build_rotate();
	ck_assert(!build_used_stock());
	for (int i = 0; i < 2; i++) {
		expect_name(PID, A, "new");
		build_rotate();
		ck_assert_int_eq(build_used_stock(), i);
	}

	build_exit(PID, PID);
	build_finish();
	ck_assert(!build_used_stock());
}

static void report(u64 addr, const char *name, u32 overload)
{
	struct journal_report head = { RECORD_HEAD(head, JOURNAL_REPORT,
						   build_tick()),
				       PID,
				       PID,
				       addr,
				       CODE_SIZE,
				       .name_size = strlen(name),
				       .overload = overload };
	g_autofree void *record = record_with_text(&head, sizeof(head), name);

	build_record(record);
}

UNIT_TEST(reported_code_keeps_its_number_and_its_doubt_in_a_lean_journal)
{
	struct journal_reports whole = { .pid = PID };

	build_begin();
	build_exec(PID, "program");
	report(FIRST, "first", 0);
	report(A, "method", 1);
	report(B, "method", 2);
	build_rotate();
	expect_name(PID, B, "method#2");
	whole.record = (struct jitprof_record)RECORD_HEAD(whole,
							  JOURNAL_REPORTS_WHOLE,
							  build_tick());
	build_record(&whole);
	expect_name(PID, B, NAME_UNKNOWN);
	build_finish();
	ck_assert(!build_used_stock());
}

UNIT_TEST(a_lean_journal_keeps_the_namesake_of_an_inlined_function)
{
	static const struct jitprof_function functions[] = {
		{ "JS:*outer /main.js:1:1", "" },
		{ "JS:*work /a/index.js:1:1", "" },
	};
	static const struct jitprof_frame frames[] = {
		{ .function = 0 }, { .function = 1, .caller = 1 }
	};
	static const struct jitprof_range range = { .frame = 2 };
	static const struct jitprof_tree tree = {
		.functions = functions,
		.nr_functions = ARRAY_SIZE(functions),
		.frames = frames,
		.nr_frames = ARRAY_SIZE(frames),
		.ranges = &range,
		.nr_ranges = 1,
	};

	begin();
	load_with_notes(A, functions[0].name,
			(struct code){ .size = CODE_SIZE, .tree = &tree });
	build_load(PID, B, "JS:~work /b/index.js:1:1");
	build_rotate();
	for (int period = 0; period < 3; period++) {
		expect_name(PID, A, "work");
		build_rotate();
		ck_assert(kept("JS:~work /b/index.js:1:1"));
	}
	ck_assert(build_used_stock());
}
