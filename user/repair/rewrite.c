// SPDX-License-Identifier: GPL-2.0-only
/* Writes a jitdump's own records again: in order, mended, in any byte order. */

#include "repair/rewrite.h"
#include "base/error.h"
#include "base/search.h"
#include "repair/order.h"

static u64 index_of(const struct dumpfile *file, const struct item *item)
{
	return item->type == JITDUMP_LOAD ?
		       dumpfile_load(file, item, NULL).index :
		       dumpfile_move(file, item).index;
}

/* Returns each load's index, by item. The first to have one keeps it. */
static u64 *choose_indexes(const struct dumpfile *file,
			   const struct slot *slots)
{
	g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
	u64 *indexes = g_new(u64, file->count + 1), fresh = 0;

	for (u32 i = 0; i < file->count; i++) {
		if (file->items[i].type > JITDUMP_MOVE)
			continue;
		indexes[i] = index_of(file, &file->items[i]);
		g_hash_table_add(named, hash_key(indexes[i]));
		fresh = MAX(fresh, indexes[i]);
	}

	for (u32 i = 0; i < file->count; i++) {
		u32 item = slots[i].item;

		if (file->items[item].type != JITDUMP_LOAD ||
		    g_hash_table_add(taken, hash_key(indexes[item])))
			continue;
		while (g_hash_table_contains(named, hash_key(++fresh)))
			continue;
		indexes[item] = fresh;
	}
	return indexes;
}

static void put_file_name(struct jitdump_out *out,
			  const struct jitdump_entries *entries,
			  const struct code *code)
{
	const char *text = entries->file;

	if (entries->garbled)
		text = jitdump_script_in_name(code, entries->file_size);
	for (size_t i = 0; entries->garbled && i < entries->file_size; i++)
		jitdump_put_bytes(out,
				  text && (u8)text[i] >= ' ' ? text + i : "?",
				  1);
	if (!entries->garbled)
		jitdump_put_bytes(out, text, entries->file_size);
	jitdump_put_bytes(out, "", 1);
}

/* Returns what follows the entries. A torn one is cleared, or it could pass for a name. */
static struct cursor put_debug(const struct dumpfile *file,
			       const struct item *item, struct jitdump_out *out)
{
	struct jitdump_record record = dumpfile_record(file, item);
	struct jitdump_entries entries, counted;
	struct code code = { .name = "" };

	if (item->load != NO_LOAD)
		dumpfile_load(file, &file->items[item->load], &code);
	jitdump_entries_begin(&entries, &record, &file->header);
	for (counted = entries; jitdump_entries_next(&counted);)
		continue;

	counted.debug.count = counted.taken;
	jitdump_put(out, counted.debug);
	while (jitdump_entries_next(&entries)) {
		jitdump_put(out, entries.entry);
		put_file_name(out, &entries, &code);
	}
	while (entries.taken < entries.debug.count &&
	       cursor_take(&entries.record.body, 1))
		jitdump_put_bytes(out, "", 1);
	return entries.record.body;
}

/* Code, unwind tables and unknown records describe the writer's machine. */
static void put_record(const struct dumpfile *file, const struct slot *slot,
		       const u64 *indexes, struct jitdump_out *out)
{
	const struct item *item = &file->items[slot->item];
	struct jitdump_record record = dumpfile_record(file, item);
	struct jitdump_unwind unwind;
	struct jitdump_load load;
	struct jitdump_move move;

	jitdump_put_prefix(out, item->type, record.body.left, slot->time);
	if (item->type == JITDUMP_LOAD && jitdump_take(&record, &load)) {
		load.index = indexes[item->load];
		jitdump_put(out, load);
	} else if (item->type == JITDUMP_MOVE && jitdump_take(&record, &move)) {
		if (item->load != NO_LOAD)
			move.index = indexes[item->load];
		jitdump_put(out, move);
	} else if (item->type == JITDUMP_UNWIND &&
		   jitdump_take(&record, &unwind)) {
		jitdump_put(out, unwind);
	} else if (item->type == JITDUMP_DEBUG) {
		record.body = put_debug(file, item, out);
	}
	jitdump_put_bytes(out, record.body.pos, record.body.left);
}

int rewrite_sorted(const struct dumpfile *file, struct jitdump_out *out,
		   bool strict)
{
	g_autofree struct slot *slots = order_records(file);
	struct jitdump_header header = file->header;
	u64 *indexes;

	if (!order_settle_times(file, slots, strict))
		return fail(
			"times are at the largest that there is, and cannot rise; leave --strict out");

	if (file->count)
		header.time = MIN(header.time, slots[0].time);
	jitdump_put_header(out, header);
	jitdump_put_bytes(out, file->bytes.pos + sizeof(header),
			  header.size - sizeof(header));

	indexes = choose_indexes(file, slots);
	for (u32 i = 0; i < file->count; i++)
		put_record(file, &slots[i], indexes, out);
	g_free(indexes);

	if (!jitdump_out_is_sound(out))
		return fail(
			"a record came out with a wrong size; please report this, with the file");
	return 0;
}
