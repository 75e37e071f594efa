// SPDX-License-Identifier: GPL-2.0-only

#include "base/error.h"
#include "base/search.h"
#include "format/jitdump/repair/order.h"
#include "format/jitdump/repair/rewrite.h"

struct rewriting {
	const struct dumpfile *file;
	struct jitdump_out *out;
	bool swaps; /* the input and the output differ in byte order */
	u64 *indexes; /* by item; NULL if each load keeps its index */
	GString *scratch;
};

static u64 index_of(const struct dumpfile *file, const struct item *item)
{
	return item->type == JITDUMP_LOAD ?
		       dumpfile_load(file, item, NULL).index :
		       dumpfile_move(file, item).index;
}

/* Returns a unique index for each load, by item. The first load that has an index keeps it. */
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

static void mend_name(char *name, const struct jitdump_entries *entries,
		      const struct code *code)
{
	const char *text = jitdump_script_in_name(code, entries->file_size);

	for (size_t i = 0; i < entries->file_size; i++)
		name[i] = (char)(text && (u8)text[i] >= ' ' ? text[i] : '?');
}

/*
 * Repairs the file names in @copy, a copy of the record's body. Returns the iterator after the
 * last entry.
 */
static struct jitdump_entries mend_debug(const struct rewriting *rewriting,
					 const struct item *item, u8 *copy)
{
	const struct dumpfile *file = rewriting->file;
	struct jitdump_record record = dumpfile_record(file, item);
	struct jitdump_entries entries;
	struct code code = { .name = "" };
	char *name, *last = NULL;

	if (item->load != NO_LOAD)
		dumpfile_load(file, &file->items[item->load], &code);
	jitdump_entries_begin(&entries, &record, &file->header);
	for (; jitdump_entries_next(&entries); last = name) {
		name = (char *)copy +
		       ((const u8 *)entries.file - record.body.pos);
		if (rewriting->swaps)
			jitdump_swap(name - sizeof(entries.entry),
				     JITDUMP_WIDTHS(&entries.entry));
		if (entries.garbled && entries.repeats && last)
			memcpy(name, last, entries.file_size);
		else if (entries.garbled)
			mend_name(name, &entries, &code);
	}
	return entries;
}

/* A torn last entry could pass for a name, so it is left out, apart from zeros for alignment. */
static void put_debug(const struct rewriting *rewriting,
		      const struct item *item, u64 time)
{
	struct cursor body = dumpfile_record(rewriting->file, item).body;
	u8 *copy = (u8 *)g_string_set_size(rewriting->scratch, body.left)->str;
	size_t head = sizeof(struct jitdump_debug), rest;
	struct jitdump_entries entries;

	memcpy(copy, body.pos, body.left);
	entries = mend_debug(rewriting, item, copy);
	rest = entries.taken < entries.debug.count ? entries.record.body.left :
						     0;
	memset(copy + body.left - rest, 0, rest);
	body.left -= rest - rest % 8;
	entries.debug.count = entries.taken;

	jitdump_put_prefix(rewriting->out, JITDUMP_DEBUG, body.left, time);
	jitdump_put(rewriting->out, entries.debug);
	jitdump_put_bytes(rewriting->out, copy + head, body.left - head);
}

static bool stays_the_same(const struct rewriting *rewriting,
			   const struct item *item)
{
	if (item->type == JITDUMP_DEBUG &&
	    (item->has_garbled_name || item->lacks_contents))
		return false;
	return !rewriting->swaps &&
	       !(rewriting->indexes && item->type <= JITDUMP_MOVE);
}

/* Code, unwind tables and unknown records are never swapped: they are for the writer's machine. */
static void put_record(const struct rewriting *rewriting,
		       const struct slot *slot)
{
	const struct item *item = &rewriting->file->items[slot->item];
	struct jitdump_record record = dumpfile_record(rewriting->file, item);
	struct jitdump_out *out = rewriting->out;
	const u64 *indexes = rewriting->indexes;
	struct jitdump_unwind unwind;
	struct jitdump_load load;
	struct jitdump_move move;

	if (item->type == JITDUMP_DEBUG && !stays_the_same(rewriting, item)) {
		put_debug(rewriting, item, slot->time);
		return;
	}
	jitdump_put_prefix(out, item->type, record.body.left, slot->time);
	if (stays_the_same(rewriting, item)) {
		/* The whole body is copied below. */
	} else if (item->type == JITDUMP_LOAD && jitdump_take(&record, &load)) {
		load.index = indexes ? indexes[item->load] : load.index;
		jitdump_put(out, load);
	} else if (item->type == JITDUMP_MOVE && jitdump_take(&record, &move)) {
		if (indexes && item->load != NO_LOAD)
			move.index = indexes[item->load];
		jitdump_put(out, move);
	} else if (item->type == JITDUMP_UNWIND &&
		   jitdump_take(&record, &unwind)) {
		jitdump_put(out, unwind);
	}
	jitdump_put_bytes(out, record.body.pos, record.body.left);
}

/* inspect_records() must have run on @file. */
int rewrite_sorted(const struct dumpfile *file, struct jitdump_out *out,
		   bool strict)
{
	g_autofree struct slot *slots = order_records(file);
	g_autoptr(GString) scratch = g_string_new(NULL);
	struct rewriting rewriting = {
		file, out, out->swapped != jitdump_is_swapped(&file->header),
		NULL, scratch
	};
	struct jitdump_header header = file->header;

	if (!order_settle_times(file, slots, strict))
		return fail(
			"records have the largest possible time, so they cannot be moved apart; leave --strict out");

	if (file->count)
		header.time = MIN(header.time, slots[0].time);
	jitdump_put_header(out, header);
	jitdump_put_bytes(out, file->bytes.pos + sizeof(header),
			  header.size - sizeof(header));

	if (file->findings.of[FOUND_REPEATED_INDEX].count)
		rewriting.indexes = choose_indexes(file, slots);
	for (u32 i = 0; i < file->count; i++)
		put_record(&rewriting, &slots[i]);
	g_free(rewriting.indexes);

	if (!jitdump_out_is_sound(out))
		return fail(
			"a record came out with a wrong size; please report this, with the file");
	return 0;
}
