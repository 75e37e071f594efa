// SPDX-License-Identifier: GPL-2.0-only
/*
 * The tables are DWARF 4. Each body that has lines is a compilation unit of its own, so a reader
 * decodes only the bodies that it is asked about.
 */

#include <dwarf.h>

#include "base/pack.h"
#include "base/text.h"
#include "output/perf/dwarf.h"
#include "output/perf/stream.h"

#define VERSION 4
#define RANGES_VERSION 2
#define ABBREV_UNIT 1

static void put_u16(GString *out, u16 value)
{
	perf_put(out, &value, sizeof(value));
}

/* x86-64 and arm64 are both little-endian. */
static void put_address(GString *out, u64 address, u8 size)
{
	perf_put(out, &address, size);
}

/* Signed LEB128, which is not pack_signed()'s form. */
static void put_signed(GString *out, s64 value)
{
	for (; value < -64 || value >= 64; value >>= 7)
		g_string_append_c(out, (char)(value | 0x80));
	g_string_append_c(out, (char)(value & 0x7f));
}

/* Makes room for the length of what follows. */
static size_t begin_length(GString *out)
{
	perf_put_u32(out, 0);
	return out->len;
}

static void end_length(GString *out, size_t start)
{
	u32 length = out->len - start;

	memcpy(out->str + start - sizeof(length), &length, sizeof(length));
}

static void put_name(GString *out, const char *name)
{
	g_autofree char *clean = text_clean(name, strlen(name));
	const char *shown = *clean ? clean : "[unknown]";

	perf_put(out, shown, strlen(shown) + 1);
}

/* Fills @files with the number of each source file, counted from 1. */
static void put_line_header(GString *out, const struct code *code,
			    GHashTable *files)
{
	/* Only standard opcodes are used. The last 12 bytes are their counts of operands. */
	static const u8 fixed[] = { 1, 1, true, 0, 1, 13, 0, 1, 1,
				    1, 1, 0,	0, 0, 1,  0, 0, 1 };
	static const u8 no_directory_time_or_size[3];
	size_t start;

	put_u16(out, VERSION);
	start = begin_length(out);
	perf_put(out, fixed, sizeof(fixed));
	g_string_append_c(out, 0); /* no directories */
	for (size_t i = 0; i < code->nr_lines; i++) {
		const char *file = code->lines[i].file ?: "";

		if (g_hash_table_contains(files, file))
			continue;
		g_hash_table_insert(files, (void *)file,
				    GUINT_TO_POINTER(g_hash_table_size(files) +
						     1));
		put_name(out, file);
		perf_put(out, no_directory_time_or_size,
			 sizeof(no_directory_time_or_size));
	}
	g_string_append_c(out, 0);
	end_length(out, start);
}

static void put_opcode(GString *out, u8 opcode, u64 operand)
{
	g_string_append_c(out, (char)opcode);
	pack_number(out, operand);
}

static void put_lines(GString *out, const struct jit_body *body,
		      u8 address_size)
{
	g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
	const struct code *code = body->code;
	size_t start = begin_length(out);
	struct jitprof_line last = { .line = 1 };

	put_line_header(out, code, files);
	put_opcode(out, 0, 1 + address_size);
	g_string_append_c(out, DW_LNE_set_address);
	put_address(out, body->offset, address_size);

	for (size_t i = 0; i < code->nr_lines; i++) {
		const struct jitprof_line *line = &code->lines[i];

		if (line->offset < last.offset || line->offset >= code->size)
			continue;
		put_opcode(out, DW_LNS_set_file,
			   GPOINTER_TO_UINT(
				   g_hash_table_lookup(files,
						       line->file ?: "")));
		put_opcode(out, DW_LNS_advance_pc, line->offset - last.offset);
		g_string_append_c(out, DW_LNS_advance_line);
		put_signed(out, (s64)line->line - last.line);
		g_string_append_c(out, DW_LNS_copy);
		last = *line;
	}
	put_opcode(out, DW_LNS_advance_pc, code->size - last.offset);
	put_opcode(out, 0, 1);
	g_string_append_c(out, DW_LNE_end_sequence);
	end_length(out, start);
}

static void put_unit(const struct dwarf_sections *sections,
		     const struct jit_body *body)
{
	GString *out = sections->info;
	size_t start = begin_length(out);

	put_u16(out, VERSION);
	perf_put_u32(out, 0); /* where the abbreviations are */
	g_string_append_c(out, (char)sections->address_size);
	pack_number(out, ABBREV_UNIT);
	put_name(out, body->code->lines->file ?: "");
	put_address(out, body->offset, sections->address_size);
	perf_put_u32(out, body->size);
	perf_put_u32(out, sections->line->len);
	end_length(out, start);
}

/* elfutils finds an address's unit by this table alone. Call it before put_unit(). */
static void put_range(const struct dwarf_sections *sections,
		      const struct jit_body *body)
{
	GString *out = sections->ranges;
	u8 size = sections->address_size;
	size_t start = begin_length(out);

	put_u16(out, RANGES_VERSION);
	perf_put_u32(out, sections->info->len);
	g_string_append_c(out, (char)size);
	g_string_append_c(out, 0); /* no segments */
	perf_put_u32(out, 0); /* aligns what follows to 16 bytes */
	put_address(out, body->offset, size);
	put_address(out, body->size, size);
	put_address(out, 0, size);
	put_address(out, 0, size);
	end_length(out, start);
}

void dwarf_describe(const struct dwarf_sections *sections, const GArray *bodies)
{
	/* clang-format off */
	static const u8 abbreviations[] = {
		ABBREV_UNIT, DW_TAG_compile_unit, DW_CHILDREN_no,
		DW_AT_name, DW_FORM_string,
		DW_AT_low_pc, DW_FORM_addr,
		DW_AT_high_pc, DW_FORM_data4,
		DW_AT_stmt_list, DW_FORM_sec_offset,
		0, 0, 0,
	};
	/* clang-format on */

	perf_put(sections->abbrev, abbreviations, sizeof(abbreviations));
	for (guint i = 0; i < bodies->len; i++) {
		const struct jit_body *body =
			&g_array_index(bodies, struct jit_body, i);

		if (!body->code->nr_lines)
			continue;
		put_range(sections, body);
		put_unit(sections, body);
		put_lines(sections->line, body, sections->address_size);
	}
}
