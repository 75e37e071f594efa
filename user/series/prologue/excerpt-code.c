// SPDX-License-Identifier: GPL-2.0-only
/* Excerpts of the files that announce code: the parts that the next recording needs. */

#include "base/clock.h"
#include "base/error.h"
#include "base/lines.h"
#include "format/jitdump/repair/dumpfile.h"
#include "journal/record.h"
#include "name/loads/extras.h"
#include "series/prologue/excerpt.h"

/* A file is ahead of the process events by less than this. */
#define LEAD_MAX NSEC_PER_SEC

/* A record this new may be of a process, or a load, that the map does not know yet. */
static bool is_fresh(const struct excerpt *excerpt, const void *pos,
		     size_t size)
{
	return code_file_growth_at(excerpt->file, (const u8 *)pos + size - 1)
			       ->since +
		       LEAD_MAX >=
	       excerpt->carried->live.time;
}

static const u8 *bytes_of(const struct dumpfile *dump, const struct item *item)
{
	return dump->bytes.pos + item->offset;
}

static bool is_live_load(const struct excerpt *excerpt,
			 const struct dumpfile *dump, const struct item *item)
{
	const struct carried *carried = excerpt->carried;
	struct jitdump_load load = dumpfile_load(dump, item, NULL);
	const struct jit_code *twin = codemap_twin(&carried->ended->codemap,
						   load.code_size, item->time,
						   load.index);

	return carried_has(carried, bytes_of(dump, item)) ||
	       (twin && carried_has(carried, twin->source));
}

static void carry_extras(struct carried *carried, const struct dumpfile *dump,
			 const struct item *load)
{
	static const enum extras_type types[] = { EXTRAS_NOTES, EXTRAS_UNLOAD };

	for (size_t i = 0; i < ARRAY_SIZE(types); i++) {
		const void *record =
			extras_find(&carried->ended->codemap, types[i],
				    load->time,
				    dumpfile_load(dump, load, NULL).index);

		if (record)
			carried_add(carried, record, 0);
	}
}

/* The first load is always chosen, because its pid shows which process began the file. */
static void choose_loads(struct excerpt *excerpt, const struct dumpfile *dump,
			 bool *chosen)
{
	bool is_first = true;

	for (u32 i = 0; i < dump->count; i++) {
		const struct item *item = &dump->items[i];

		if (item->type != JITDUMP_LOAD)
			continue;
		chosen[i] = is_first || is_live_load(excerpt, dump, item) ||
			    is_fresh(excerpt, bytes_of(dump, item), item->size);
		if (chosen[i])
			carry_extras(excerpt->carried, dump, item);
		is_first = false;
	}
}

/* Goes backwards, because only the last move of some code to an address counts. */
static void choose_others(struct excerpt *excerpt, const struct dumpfile *dump,
			  bool *chosen)
{
	for (u32 i = dump->count; i--;) {
		const struct item *item = &dump->items[i];
		bool fresh =
			is_fresh(excerpt, bytes_of(dump, item), item->size);

		if (item->load == NO_LOAD)
			chosen[i] = item_describes(item) &&
				    (fresh || i > dump->last_load);
		else if (item->type != JITDUMP_MOVE)
			chosen[i] = chosen[item->load];
		else
			chosen[i] =
				carried_take_address(
					excerpt->carried,
					bytes_of(dump,
						 &dump->items[item->load]),
					dumpfile_move(dump, item).new_addr) ||
				(fresh && chosen[item->load]);
	}
}

/* The last record is always written, because more of its bytes may still come. */
static void write_items(struct excerpt *excerpt, const struct dumpfile *dump)
{
	bool *chosen = g_new0(bool, dump->count);
	const u8 *end =
		dump->bytes.pos + MIN(dump->header.size, dump->bytes.left);

	choose_loads(excerpt, dump, chosen);
	choose_others(excerpt, dump, chosen);
	excerpt_add(excerpt, dump->bytes.pos, end - dump->bytes.pos);
	for (u32 i = 0; i < dump->count; i++) {
		const struct item *item = &dump->items[i];

		if (chosen[i] || i + 1 == dump->count)
			excerpt_add(excerpt, bytes_of(dump, item), item->size);
		end = bytes_of(dump, item) + item->size;
	}
	excerpt_add_rest(excerpt, end);
	g_free(chosen);
}

void excerpt_jitdump(struct excerpt *excerpt)
{
	struct cursor all = excerpt->file->bytes;
	g_autoptr(GBytes) bytes = g_bytes_new_static(all.pos, all.left);
	struct dumpfile dump;

	if (dumpfile_open(&dump, bytes, "")) {
		g_free(failure_take());
		excerpt_add(excerpt, all.pos,
			    MIN(all.left, sizeof(dump.header)));
	} else {
		write_items(excerpt, &dump);
	}
	dumpfile_close(&dump);
}

void excerpt_extras(struct excerpt *excerpt)
{
	struct cursor rest = excerpt->file->bytes;
	const struct jitprof_record *record;

	while ((record = record_take(&rest))) {
		if (carried_has(excerpt->carried, record) ||
		    is_fresh(excerpt, record, record->size))
			excerpt_add(excerpt, record, record->size);
	}
	excerpt_add_rest(excerpt, rest.pos);
}

void excerpt_perf_map(struct excerpt *excerpt)
{
	struct cursor all = excerpt->file->bytes, line;
	const u8 *newline = memrchr(all.pos, '\n', all.left);
	const u8 *rest = newline ? newline + 1 : all.pos;
	struct lines lines;

	lines_init(&lines, all.pos, rest - all.pos);
	while (lines_next(&lines, &line)) {
		if (!carried_has(excerpt->carried, line.pos))
			continue;
		excerpt_add(excerpt, line.pos, line.left);
		excerpt_add_as(excerpt, line.pos, "\n", 1);
	}
	excerpt_add_rest(excerpt, rest);
}
