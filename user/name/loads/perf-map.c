// SPDX-License-Identifier: GPL-2.0-only
/*
 * A perf map has no times. The journal shows only when capture last saw the file without a line,
 * and when it first saw the file with the line. Between those times, an address that several lines
 * claim has no name. A runtime may have buffered the lines, so they are marked as contested at all
 * other times too.
 */

#include "base/lines.h"
#include "base/search.h"
#include "format/perf-map/line.h"
#include "name/loads/perf-map.h"

static int compare_addresses(const void *a, const void *b)
{
	return COMPARE((*(struct jit_code *const *)a)->code.addr,
		       (*(struct jit_code *const *)b)->code.addr);
}

static u64 end_of(const struct jit_code *jit)
{
	return jit->code.addr + jit->code.size;
}

/* Compares each entry with the entry that ends highest among those that start before it. */
static void mark_contested(const struct code_file *file, GPtrArray *entries)
{
	struct jit_code *reach = NULL;

	g_ptr_array_sort(entries, compare_addresses);
	for (guint i = 0; i < entries->len; i++) {
		struct jit_code *jit = entries->pdata[i];

		if (reach && jit->code.addr < end_of(reach) &&
		    (reach->contested ||
		     !code_same_name(&reach->code, &jit->code))) {
			struct jit_code *later =
				jit->source > reach->source ? jit : reach;

			later->contested_until =
				code_file_growth_at(file, later->source)->until;
			reach->contested = true;
			jit->contested = true;
		}
		if (!reach || end_of(jit) >= end_of(reach))
			reach = jit;
	}
}

static void add_to_spaces(struct codemap *map, const struct code_file *file,
			  struct jit_code *jit, u64 since)
{
	for (guint i = 0; i < file->users->len; i++) {
		struct file_user *user =
			&g_array_index(file->users, struct file_user, i);
		struct space *space = codemap_space(map, user->pid, user->time);

		spans_add(&space->listed, space_address(space, jit->code.addr),
			  jit->code.size, since, jit);
	}
}

/* The map points into @file afterwards. */
void perf_map_loads_add(struct codemap *map, const struct code_file *file,
			struct quality *quality)
{
	g_autoptr(GPtrArray) entries = g_ptr_array_new();
	struct cursor line;
	struct lines lines;
	struct code code;

	lines_init(&lines, (const char *)file->bytes.pos, file->bytes.left);
	while (lines_next(&lines, &line)) {
		struct jit_code *jit;

		/* A line without its newline may stop anywhere, also inside the name. */
		if (lines.unfinished) {
			quality->announced.unfinished_maps++;
			continue;
		}
		if (!perf_map_parse_line(line, &code)) {
			quality->announced.bad_map_lines++;
			continue;
		}
		if (!code.size)
			continue;
		jit = codemap_add_code(map, &code);
		jit->origin = ORIGIN_MAP;
		jit->source = line.pos;
		jit->map_id = file->id;
		g_ptr_array_add(entries, jit);
		add_to_spaces(map, file, jit,
			      code_file_growth_at(file, line.pos)->since);
	}
	quality->announced.listed_functions += entries->len;
	mark_contested(file, entries);
}
