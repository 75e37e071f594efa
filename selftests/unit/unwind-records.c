// SPDX-License-Identifier: GPL-2.0-only
/* The three readers of a jitdump must give each unwind table to its own code. */

#include <sys/mman.h>
#include <unistd.h>

#include "format/jitdump/repair/dumpfile.h"
#include "format/jitdump/write.h"
#include "preload/assembler.h"
#include "unit.h"
#include "unwind/cfi.h"
#include "unwind/generated.h"

/*
 * In a script, "A1" is the unwind record of function A with the time 1, and "a2"
 * is its load. An outcome has a letter for each load: the function whose table
 * the load has got, or '-' for none.
 *
 * Each function has a frame of its own size. The code of all but these functions
 * has 16 bytes.
 */
#define LARGE 'L' /* 40 bytes */
#define NEAR 'N' /* 15 bytes */
#define PADDED 'P' /* 16 bytes, of which the table covers 13, as in V8 */
#define TAILED 'T' /* 64 bytes, of which the table covers 16 */
#define TWIN 'Z' /* has the same table as A */
#define EMPTY 'E' /* has a record without a table, as most of V8's code does */

static const struct {
	const char *script, *outcome;
	const char *announced; /* if the preloaded library's outcome differs */
} cases[] = {
	{ "A1 a2 x3 B4 b5 P6 p7 T8 t9", "A-BPT" },
	{ "A1 B2 a1 b2", "AB" },
	{ "A1 B2 b2 a1", "BA" },
	{ "A1 L2 a3 l4", "AL" },
	{ "A1 L2 l3 a4", "LA" },
	{ "A1 N2 n3 a4", "NA" },
	{ "A1 Z2 z3 a4", "AA" },
	{ "A1 l2 a3", "-A" },
	{ "L1 A2 a3 B4 b5", "AB" },
	{ "A1 B2 a1 b4", "AB" },
	/* Nothing shows the owners. The records that follow are not affected. */
	{ "A1 B2 a3 b4 C5 c6", "--C" },
	{ "A1 B1 a1 b1 C1 c1", "--C" },
	{ "A1 B2 a3 C4 b5 c6 D7 d8", "---D" },
	{ "A1 P2 p3 a4", "--" },
	{ "E1 A2 e3 a4", "--" },
	/* The module has been told of x by the time that the owner comes. */
	{ "A1 x2 a1", "-A", "AA" },
	{ "A1 x2 B3 a1 b4", "-AB", "AAB" },
};

struct table {
	u32 cie_size;
	char cie[20];
	u32 fde_size;
	u32 to_cie;
	s32 start;
	u32 range;
	u8 instructions[4];
	u32 end;
};

static struct code code_of(char function)
{
	u32 size = function == LARGE  ? 40 :
		   function == NEAR   ? 15 :
		   function == TAILED ? 64 :
					16;

	return (struct code){ 0x1000ULL * (u8)function, size, 1, "f" };
}

/* Its one instruction sets the offset of the CFA to the function's letter. */
static struct table table_of(char function)
{
	u32 size = code_of(function).size;

	return (struct table){
		.cie_size = 20,
		.cie = "\0\0\0\0\1zR\0\1\x78\x10\1\x1b\x0c\7\x08\x90\1\0",
		.fde_size = 16,
		.to_cie = offsetof(struct table, to_cie),
		.start = -(s32)(ALIGN8(size) + offsetof(struct table, start)),
		.range = function == PADDED ? 13 :
			 function == TAILED ? 16 :
					      size,
		.instructions = { 0, 0x0e, function == TWIN ? 'A' : function },
	};
}

static char function_of(const struct code_unwind *unwind)
{
	size_t at = offsetof(struct table, instructions[2]);

	return (char)(unwind->size ? unwind->data[at] : '-');
}

static void put_record(struct jitdump_out *out, const char *word)
{
	char function = g_ascii_toupper(*word);
	struct table table = table_of(function);
	struct jitdump_unwind unwind = { function == EMPTY ? 0 :
							     sizeof(table) };
	struct jitdump_origin origin = { strtoull(word + 1, NULL, 10), 7, 7 };
	struct code code = code_of(function);

	if (g_ascii_islower(*word)) {
		jitdump_write_load(out, &origin, &code);
		return;
	}
	jitdump_put_prefix(out, JITDUMP_UNWIND, sizeof(unwind) + unwind.size,
			   origin.time);
	jitdump_put(out, unwind);
	jitdump_put_bytes(out, &table, unwind.size);
}

static GBytes *make_dump(const char *script, bool with_header)
{
	g_auto(GStrv) words = g_strsplit(script, " ", -1);
	char *bytes;
	size_t size;
	struct jitdump_out out = { open_memstream(&bytes, &size) };

	if (with_header)
		jitdump_write_header(&out, JITDUMP_MACHINE, 7, 0);
	for (char **word = words; *word; word++)
		put_record(&out, *word);
	fclose(out.file);
	return g_bytes_new_with_free_func(bytes, size, free, bytes);
}

static char function_with_rule(const struct rule *rule)
{
	if (!rule)
		return '-';
	for (u32 i = 0; i < rule->nr_steps; i++) {
		if (rule->steps[i].number >= 'A' &&
		    rule->steps[i].number <= 'Z')
			return (char)rule->steps[i].number;
	}
	return '?';
}

/* With @live, the reader catches up after each byte. */
static char *unwound(const char *script, bool live)
{
	g_autoptr(GBytes) dump = make_dump(script, true);
	struct generated *all = generated_create();
	GString *outcome = g_string_new(NULL);
	int fd = memfd_create("dump", 0);
	size_t size;
	const u8 *bytes = g_bytes_get_data(dump, &size);
	size_t piece = live ? 1 : size;

	generated_follow(all, fd, &(struct view){ 0 });
	for (size_t done = 0; done < size; done += piece) {
		ck_assert_int_eq(write(fd, bytes + done, piece), piece);
		generated_read_dump(all);
		if (live)
			generated_advance(all, 1000);
	}
	generated_advance(all, 1000);
	for (; *script; script++) {
		u64 addr = code_of(g_ascii_toupper(*script)).addr;

		if (g_ascii_islower(*script))
			g_string_append_c(outcome,
					  function_with_rule(
						  generated_rule_at(all, addr,
								    1000)));
	}
	generated_destroy(all);
	close(fd);
	return g_string_free(outcome, FALSE);
}

static char *repaired(const char *script)
{
	g_autoptr(GBytes) dump = make_dump(script, true);
	GString *outcome = g_string_new(NULL);
	struct dumpfile file;

	ck_assert(!dumpfile_open(&file, dump, "dump"));
	for (u32 load = 0; load < file.count; load++) {
		struct code code = { 0 };

		if (file.items[load].type != JITDUMP_LOAD)
			continue;
		for (u32 i = 0; i < load; i++) {
			if (file.items[i].load == load)
				jitdump_read_unwind(
					dumpfile_record(&file, &file.items[i]),
					&code);
		}
		g_string_append_c(outcome, function_of(&code.unwind));
	}
	dumpfile_close(&file);
	return g_string_free(outcome, FALSE);
}

struct writing {
	struct assembler assembler;
	const char *script;
	char outcome[256];
};

static void *write_script(void *data)
{
	struct writing *writing = data;
	g_autoptr(GBytes) dump =
		make_dump(writing->script, !writing->assembler.dump.has_header);
	struct assembled record;

	ck_assert(assembler_add(&writing->assembler,
				g_bytes_get_data(dump, NULL),
				g_bytes_get_size(dump)));
	while (assembler_next(&writing->assembler, &record) == JITDUMP_WHOLE)
		writing->outcome[strlen(writing->outcome)] =
			function_of(&record.code.unwind);
	return NULL;
}

static char *announced(const char *script)
{
	struct writing writing = { .script = script };

	write_script(&writing);
	assembler_reset(&writing.assembler);
	return g_strdup(writing.outcome);
}

/* Frees @outcome. */
static void expect(const char *script, char *outcome, const char *wanted)
{
	ck_assert_msg(!strcmp(outcome, wanted), "%s gave %s, and not %s",
		      script, outcome, wanted);
	g_free(outcome);
}

UNIT_TEST(the_unwinder_gives_no_code_the_rules_of_other_code)
{
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		const char *script = cases[i].script;

		expect(script, unwound(script, false), cases[i].outcome);
		expect(script, unwound(script, true), cases[i].outcome);
	}
}

UNIT_TEST(repair_gives_no_code_the_table_of_other_code)
{
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		expect(cases[i].script, repaired(cases[i].script),
		       cases[i].outcome);
}

UNIT_TEST(the_preloaded_library_announces_no_table_of_other_code)
{
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
		expect(cases[i].script, announced(cases[i].script),
		       cases[i].announced ?: cases[i].outcome);
}

UNIT_TEST(the_preloaded_library_tells_threads_apart)
{
	struct writing writing = { .script = "A1" };

	write_script(&writing);
	writing.script = "x2 B3 b4";
	g_thread_join(g_thread_new("other", write_script, &writing));
	writing.script = "a5";
	write_script(&writing);
	ck_assert_str_eq(writing.outcome, "-BA");
	assembler_reset(&writing.assembler);
}

/* A's record is no longer kept when its load comes, and B's looks just as good. */
UNIT_TEST(too_many_waiting_records_cost_tables_and_swap_none)
{
	g_autoptr(GString) script = g_string_new("A1");
	g_autoptr(GString) wanted = g_string_new("--");

	for (int i = 0; i < 100; i++)
		g_string_append(script, " L2");
	g_string_append(script, " B3 a4 b5");
	for (int i = 0; i < 100; i++) {
		g_string_append(script, " l6");
		g_string_append_c(wanted, '-');
	}
	g_string_append(script, " C7 c8");
	g_string_append_c(wanted, 'C');

	expect("the unwinder", unwound(script->str, false), wanted->str);
	expect("repair", repaired(script->str), wanted->str);
	expect("the library", announced(script->str), wanted->str);
}
