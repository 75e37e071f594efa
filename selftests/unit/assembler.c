// SPDX-License-Identifier: GPL-2.0-only

#include "format/jitdump/repair/dumpfile.h"
#include "format/jitdump/write.h"
#include "preload/assembler.h"
#include "unit.h"

static const char whole_dump[] = "f:abc:line 5 moved g:abc:line 0 ";

static GBytes *make_dump(void)
{
	struct jitprof_line line = { .line = 5, .file = "f.c" };
	struct code code = { .addr = 0x1000,
			     .size = 3,
			     .name = "f",
			     .name_size = 1,
			     .bytes = (const u8 *)"abc",
			     .lines = &line,
			     .nr_lines = 1 };
	struct jitdump_origin origin = { 1, 7, 7 };
	char *bytes;
	size_t size;
	struct jitdump_out out = { open_memstream(&bytes, &size) };

	jitdump_write_header(&out, JITDUMP_MACHINE, 7, 0);
	jitdump_write_load(&out, &origin, &code);
	jitdump_write_move(&out, &origin, 0x1000, 0x2000, 3);
	code.name = "g";
	code.nr_lines = 0;
	jitdump_write_load(&out, &origin, &code);
	fclose(out.file);
	return g_bytes_new_with_free_func(bytes, size, free, bytes);
}

static enum jitdump_status feed(struct assembler *assembler, const u8 *bytes,
				size_t size, GString *text)
{
	enum jitdump_status status;
	struct assembled record;
	const struct code *code = &record.code;

	ck_assert(assembler_add(assembler, bytes, size));
	while ((status = assembler_next(assembler, &record)) == JITDUMP_WHOLE) {
		if (record.type == JITDUMP_MOVE) {
			g_string_append(text, "moved ");
			continue;
		}
		g_string_append_printf(text, "%.*s:%.3s:line %u ",
				       (int)code->name_size, code->name,
				       code->bytes,
				       code->nr_lines ? code->lines->line : 0);
		free((void *)code->lines);
	}
	return status;
}

UNIT_TEST(records_come_whole_from_pieces_of_any_size)
{
	g_autoptr(GBytes) dump = make_dump();
	size_t size;
	const u8 *bytes = g_bytes_get_data(dump, &size);

	for (size_t piece = 1; piece <= size; piece++) {
		g_autoptr(GString) text = g_string_new(NULL);
		struct assembler assembler = { 0 };

		for (size_t done = 0; done < size; done += piece)
			ck_assert(feed(&assembler, bytes + done,
				       MIN(piece, size - done),
				       text) == JITDUMP_PARTIAL);
		ck_assert_str_eq(text->str, whole_dump);
		ck_assert(!assembler_is_midway(&assembler));
		assembler_reset(&assembler);
	}
}

/* The sanitizers judge the rest of these. */
UNIT_TEST(a_wrong_byte_anywhere_is_survived)
{
	g_autoptr(GBytes) dump = make_dump();
	size_t size = g_bytes_get_size(dump), broken = 0;

	for (size_t i = 0; i < size * 8; i++) {
		g_autofree u8 *bytes =
			g_memdup2(g_bytes_get_data(dump, NULL), size);
		g_autoptr(GString) text = g_string_new(NULL);
		struct assembler assembler = { 0 };

		bytes[i / 8] ^= 1 << i % 8;
		broken += feed(&assembler, bytes, size, text) == JITDUMP_BROKEN;
		assembler_reset(&assembler);
	}
	ck_assert_uint_ge(broken, 32);
}

/* The other code ends where this begins, so its one line would pass for a prologue's. */
UNIT_TEST(a_load_does_not_take_the_lines_of_other_code)
{
	struct jitdump_debug debug = { 0xff0, 1 };
	struct jitdump_debug_entry entry = { 0xff0, 9 };
	struct code code = { 0x1000, 3, 1, "f", (const u8 *)"abc" };
	g_autoptr(GString) text = g_string_new(NULL);
	struct assembler assembler = { 0 };
	char *bytes;
	size_t size;
	struct jitdump_out out = { open_memstream(&bytes, &size) };

	jitdump_write_header(&out, JITDUMP_MACHINE, 7, 0);
	jitdump_put_prefix(&out, JITDUMP_DEBUG,
			   sizeof(debug) + sizeof(entry) + sizeof("g.c"), 1);
	jitdump_put(&out, debug);
	jitdump_put(&out, entry);
	jitdump_put_bytes(&out, "g.c", sizeof("g.c"));
	jitdump_write_load(&out, &(struct jitdump_origin){ 1, 7, 7 }, &code);
	fclose(out.file);

	feed(&assembler, (const u8 *)bytes, size, text);
	ck_assert_str_eq(text->str, "f:abc:line 0 ");
	assembler_reset(&assembler);
	free(bytes);
}

/*
 * In a script, "A17" is a debug record for the address A, with the time 1 and the
 * line 7, and "a2" is a load at A with the time 2. The address I is inside A's code.
 * An outcome has a character for each load: the load's line, or '-' for none.
 */
static const struct {
	const char *script, *announced, *repaired;
} pairings[] = {
	{ "A17 a2 a3 A48 a5", "7-8", "7-8" },
	{ "A17 B28 a1 b2", "78", "78" },
	{ "A17 B28 b2 a1", "87", "87" },
	{ "A17 A28 a1 a2", "78", "78" },
	{ "A17 A28 a2 a1", "87", "87" },
	{ "A17 b2 A38 a1 a3", "-78", "-78" },
	{ "I17 a2", "7", "7" },
	{ "A17 I28 a1", "7", "7" },
	{ "I17 b2 a3", "--", "--" },
	{ "I17 B28 a3", "-", "-" },
	/* The rest of the file decides these, so the library leaves them to the reader. */
	{ "A17 B28 a3 b4", "7-", "78" },
	{ "A17 b2 a3 a1", "---", "--7" },
	{ "A17 A28 a3 a4", "--", "78" },
	{ "A17 A18 a1 a1", "--", "78" },
	{ "A17 A28 a3 A49 a5", "-9", "89" },
};

static void put_word(struct jitdump_out *out, const char *word)
{
	char name = g_ascii_toupper(*word);
	u64 addr = name == 'I' ? 0x1000 * 'A' + 8 : 0x1000 * name;
	struct jitdump_origin origin = { word[1] - '0', 7, 7 };
	struct jitdump_debug debug = { addr, 1 };
	struct jitdump_debug_entry entry = { addr, word[2] - '0' };

	if (g_ascii_islower(*word)) {
		jitdump_write_load(out, &origin,
				   &(struct code){ addr, 16, 1, "f" });
		return;
	}
	jitdump_put_prefix(out, JITDUMP_DEBUG,
			   sizeof(debug) + sizeof(entry) + sizeof("f.c"),
			   origin.time);
	jitdump_put(out, debug);
	jitdump_put(out, entry);
	jitdump_put_bytes(out, "f.c", sizeof("f.c"));
}

static GBytes *dump_of(const char *script)
{
	g_auto(GStrv) words = g_strsplit(script, " ", -1);
	char *bytes;
	size_t size;
	struct jitdump_out out = { open_memstream(&bytes, &size) };

	jitdump_write_header(&out, JITDUMP_MACHINE, 7, 0);
	for (char **word = words; *word; word++)
		put_word(&out, *word);
	fclose(out.file);
	return g_bytes_new_with_free_func(bytes, size, free, bytes);
}

/* Frees the lines of @code. */
static void append_line(GString *outcome, const struct code *code)
{
	g_string_append_c(outcome, code->lines ? '0' + code->lines->line : '-');
	free((void *)code->lines);
}

/* The dump comes a byte at a time, so a waiting record must outlive its bytes. */
static char *announced_lines(const char *script)
{
	g_autoptr(GBytes) dump = dump_of(script);
	GString *outcome = g_string_new(NULL);
	struct assembler assembler = { 0 };
	struct assembled record;
	size_t size;
	const u8 *bytes = g_bytes_get_data(dump, &size);

	for (size_t i = 0; i < size; i++) {
		ck_assert(assembler_add(&assembler, bytes + i, 1));
		while (assembler_next(&assembler, &record) == JITDUMP_WHOLE)
			append_line(outcome, &record.code);
	}
	assembler_reset(&assembler);
	return g_string_free(outcome, FALSE);
}

static char *repaired_lines(const char *script)
{
	g_autoptr(GBytes) dump = dump_of(script);
	GString *outcome = g_string_new(NULL);
	struct dumpfile file;

	ck_assert(!dumpfile_open(&file, dump, "dump"));
	for (u32 load = 0; load < file.count; load++) {
		struct code code;

		if (file.items[load].type != JITDUMP_LOAD)
			continue;
		dumpfile_load(&file, &file.items[load], &code);
		for (u32 i = 0; i < load; i++) {
			struct jitdump_record debug =
				dumpfile_record(&file, &file.items[i]);

			if (file.items[i].load == load)
				jitdump_read_lines(&debug, &file.header, 0,
						   &code);
		}
		append_line(outcome, &code);
	}
	dumpfile_close(&file);
	return g_string_free(outcome, FALSE);
}

/* The reader adds lines that the library left out, but does not correct any. */
UNIT_TEST(the_preloaded_library_announces_the_lines_of_repair_or_none)
{
	for (size_t i = 0; i < ARRAY_SIZE(pairings); i++) {
		const char *script = pairings[i].script;
		g_autofree char *announced = announced_lines(script);
		g_autofree char *repaired = repaired_lines(script);

		ck_assert_msg(!strcmp(announced, pairings[i].announced) &&
				      !strcmp(repaired, pairings[i].repaired),
			      "%s was announced as %s and repaired as %s",
			      script, announced, repaired);
	}
}

UNIT_TEST(only_the_newest_debug_records_wait)
{
	for (int others = DEBUG_QUEUE_MAX - 1; others <= DEBUG_QUEUE_MAX;
	     others++) {
		g_autoptr(GString) script = g_string_new("A17");
		g_autofree char *announced = NULL;

		for (int i = 0; i < others; i++)
			g_string_append(script, " B28");
		announced =
			announced_lines(g_string_append(script, " a1")->str);
		ck_assert_str_eq(announced,
				 others < DEBUG_QUEUE_MAX ? "7" : "-");
	}
}
