// SPDX-License-Identifier: GPL-2.0-only
/* Line tables, in the module's notes and in jitdump's debug records. */

#include <linux/jitprof.h>

#include "format/jitdump/lines.h"
#include "protocol/notes.h"
#include "unit.h"

#define START 0x7000
#define NAME "JS:*f /ab.js:1:2"

static const struct jitprof_line lines[] = {
	{ 0, 1, 2, "a.js" },
	{ 4, 3, 0, "a.js" },
	{ 9, 7, 1, "b.js" },
};

static const struct code described = {
	.size = 16,
	.lines = lines,
	.nr_lines = ARRAY_SIZE(lines),
	.unwind = { (const u8 *)"frames", 6, 2, 8 },
};

UNIT_TEST(notes_come_back_as_they_went)
{
	g_autofree void *notes = g_malloc0(notes_size(&described));
	struct code code = { .size = described.size };

	notes_write(&described, notes);
	ck_assert_int_eq(notes_read(&code, notes, notes_size(&described)), 0);

	ck_assert_uint_eq(code.nr_lines, ARRAY_SIZE(lines));
	for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
		ck_assert_uint_eq(code.lines[i].offset, lines[i].offset);
		ck_assert_uint_eq(code.lines[i].line, lines[i].line);
		ck_assert_uint_eq(code.lines[i].column, lines[i].column);
		ck_assert_str_eq(code.lines[i].file, lines[i].file);
	}
	ck_assert_uint_eq(code.unwind.size, 6);
	ck_assert_mem_eq(code.unwind.data, "frames", 6);
	ck_assert_uint_eq(code.unwind.eh_frame_hdr_size, 2);
	ck_assert_uint_eq(code.unwind.mapped_size, 8);
	free((void *)code.lines);
}

UNIT_TEST(damaged_notes_point_nowhere_else)
{
	size_t size = notes_size(&described);

	for (size_t i = 0; i < size * 256; i++) {
		g_autofree char *notes = g_malloc0(size);
		struct code code = { .size = described.size };

		notes_write(&described, notes);
		notes[i / 256] = (char)i;
		notes_read(&code, notes, size);
		for (size_t j = 0; j < code.nr_lines; j++) {
			const char *file = code.lines[j].file;

			if (file < notes || file + strlen(file) >= notes + size)
				ck_abort_msg("byte %zu leads outside", i / 256);
		}
		free((void *)code.lines);
	}
}

/* Three entries, for lines 1 to 3, whose file names are @size bytes each. */
static struct code read_debug(u32 padding, u64 bias, const char *names,
			      size_t size)
{
	struct jitdump_header header = { .padding = padding };
	struct code code = { START, 0x100, strlen(NAME), NAME };
	struct jitdump_debug debug = { START, 3 };
	struct jitdump_load load = { .vma = START };
	struct jitdump_record record = { 0 };
	static u8 body[256];
	u8 *end = mempcpy(body, &debug, sizeof(debug));

	memset(end, 0, body + sizeof(body) - end);
	for (size_t i = 0; i < 3; i++) {
		struct jitdump_debug_entry entry = { START + bias + 8 * i,
						     i + 1 };

		end = mempcpy(end, &entry, sizeof(entry));
		end = mempcpy(end, names + i * size, size);
	}
	record.body = (struct cursor){ body, ALIGN8(end - body) };
	jitdump_read_lines(&record, &header, jitdump_line_bias(&header, &load),
			   &code);
	return code;
}

static void check_third(struct code code, u32 offset, const char *file)
{
	ck_assert_uint_eq(code.nr_lines, 3);
	ck_assert_uint_eq(code.lines[2].offset, offset);
	ck_assert_uint_eq(code.lines[2].line, 3);
	ck_assert_str_eq(code.lines[2].file, file);
	free((void *)code.lines);
}

UNIT_TEST(only_v8s_addresses_are_lowered)
{
	check_third(read_debug(JITDUMP_PADDING_DEADBEEF, 0x40, "a\0b\0c", 2),
		    16, "c");
	check_third(read_debug(JITDUMP_PADDING_DEADBEEF, 0, "a\0b\0c", 2), 16,
		    "c");
	check_third(read_debug(0, 0x40, "a\0b\0c", 2), 0x50, "c");
}

UNIT_TEST(a_file_can_be_given_as_before)
{
	check_third(read_debug(0, 0, "a\0\xff\0\xff", 2), 16, "a");
}

UNIT_TEST(lines_survive_v8s_freed_file_names)
{
	check_third(read_debug(JITDUMP_PADDING_DEADBEEF, 0x40,
			       "\x16\0\0.js\0\x16\0\0.js\0\x16\0\0.js", 7),
		    16, "/ab.js");
	check_third(read_debug(JITDUMP_PADDING_DEADBEEF, 0x40,
			       "\x16\0.js\0\x16\0.js\0\x16\0.js", 6),
		    16, "");
}

UNIT_TEST(lines_outside_the_code_are_dropped)
{
	ck_assert_uint_eq(read_debug(0, 0x1000, "a\0b\0c", 2).nr_lines, 0);
}
