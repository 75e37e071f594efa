// SPDX-License-Identifier: GPL-2.0-only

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
