// SPDX-License-Identifier: GPL-2.0-only
/*
 * perf gives a record to the next load, but threads interleave their records,
 * and LLVM writes many debug records before their loads. Evidence is used from
 * the strongest to the weakest. In a sorted file every rule gives the next load,
 * which is why sorting twice changes nothing.
 *
 * Unwind records go through format/jitdump/pair/pairer.h, first among the records
 * of one time and then all together. The rules for debug records and moves are
 * here, because those rules look ahead in the file, which the pairer cannot do.
 */

#include "base/search.h"
#include "base/sort.h"
#include "format/jitdump/pair/pairer.h"
#include "format/jitdump/repair/pair.h"

struct keyed {
	u64 key[2];
	u32 item;
};

typedef void group_fn(struct dumpfile *file, u32 type,
		      const struct keyed *group, size_t count);

enum key {
	BY_ADDRESS = 1,
	BY_TIME = 2,
	BY_INDEX = 4,
	BY_PID = 8,
};

static bool lacks(const struct item *load, u32 type)
{
	return load->type == JITDUMP_LOAD &&
	       !(type == JITDUMP_DEBUG && load->has_debug) &&
	       !(type == JITDUMP_UNWIND && load->has_unwind);
}

static bool is_unpaired(const struct item *item, u32 type)
{
	return item->type == type && item->load == NO_LOAD;
}

static void join(struct dumpfile *file, u32 item, u32 load)
{
	file->unpaired[file->items[item].type]--;
	file->items[item].load = load;
	file->items[load].has_debug |= file->items[item].type == JITDUMP_DEBUG;
	file->items[load].has_unwind |= file->items[item].type ==
					JITDUMP_UNWIND;
}

/* Returns the fields of a load or, for a move, the fields that the move's load must share. */
static struct jitdump_load load_fields(const struct dumpfile *file,
				       const struct item *item)
{
	struct jitdump_move move;

	if (item->type == JITDUMP_LOAD)
		return dumpfile_load(file, item, NULL);
	move = dumpfile_move(file, item);
	return (struct jitdump_load){ move.pid, .index = move.index };
}

static int compare_keys(const void *left, const void *right)
{
	const struct keyed *a = left, *b = right;

	return COMPARE(a->key[0], b->key[0]) ?: COMPARE(a->key[1], b->key[1]);
}

/*
 * Groups the unpaired records of @type with the loads that agree on @by, and calls @pair for
 * each group. A group is in file order.
 */
static void pair_by(struct dumpfile *file, u32 type, unsigned int by,
		    group_fn *pair)
{
	g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(struct keyed));
	const struct keyed *keyed;

	for (u32 i = 0; file->unpaired[type] && i < file->count; i++) {
		const struct item *item = &file->items[i];
		struct keyed entry = { .item = i };
		struct jitdump_load own = { .addr = item->addr };

		if (!lacks(item, type) && !is_unpaired(item, type))
			continue;
		if (by & BY_INDEX)
			own = load_fields(file, item);
		entry.key[0] = by & BY_ADDRESS ? own.addr :
			       by & BY_INDEX   ? own.index :
						 0;
		entry.key[1] = by & BY_TIME ? item->time :
			       by & BY_PID  ? own.pid :
					      0;
		g_array_append_val(all, entry);
	}
	sort_array(all, compare_keys);

	keyed = (const struct keyed *)all->data;
	for (size_t first = 0, end = 0; first < all->len; first = end) {
		while (end < all->len &&
		       !compare_keys(&keyed[first], &keyed[end]))
			end++;
		pair(file, type, keyed + first, end - first);
	}
}

/* Whether damaged bytes follow the item. Those bytes may have been the item's load. */
static bool precedes_damage(const struct dumpfile *file, u32 number)
{
	const struct item *item = &file->items[number];

	return number + 1 < file->count &&
	       item->offset + item->size != item[1].offset;
}

static void unpair_unwind(const struct unwind_record *record, void *context)
{
	struct dumpfile *file = context;
	struct item *item = &file->items[record->id];

	file->unpaired[JITDUMP_UNWIND]++;
	file->items[item->load].has_unwind = false;
	item->load = NO_LOAD;
}

static void pair_unwinds(struct dumpfile *file, u32 type,
			 const struct keyed *group, size_t count)
{
	struct pairer pairer = { 0 };

	if (count < 2)
		return;
	for (size_t i = 0; i < count; i++) {
		u32 number = group[i].item;
		const struct item *item = &file->items[number];

		if (item->type == JITDUMP_LOAD) {
			struct load_clues load = {
				item->time, item->addr,
				load_fields(file, item).code_size
			};
			struct pairing own = pairer_take(&pairer, &load,
							 unpair_unwind, file);

			if (own.unwind)
				join(file, own.unwind->id, number);
		} else if (!precedes_damage(file, number)) {
			struct jitdump_record record =
				dumpfile_record(file, item);

			pairer_add(&pairer, &record, 0, number);
		}
	}
	pairer_clear(&pairer);
}

/* Pairs records and loads in their order. If loads are too few, the oldest records get none. */
static void pair_in_turn(struct dumpfile *file, u32 type,
			 const struct keyed *group, size_t count)
{
	GQueue waiting = G_QUEUE_INIT;
	s64 surplus = 0;

	while (count && file->items[group[count - 1].item].type == type)
		count--;
	for (size_t i = 0; i < count; i++)
		surplus += file->items[group[i].item].type == type ? 1 : -1;

	for (size_t i = 0; i < count; i++) {
		u32 item = group[i].item;

		if (file->items[item].type == type) {
			g_queue_push_tail(&waiting, GUINT_TO_POINTER(item));
			continue;
		}
		for (; surplus > 0 && waiting.length > 1; surplus--)
			g_queue_pop_head(&waiting);

		if (waiting.length)
			join(file, GPOINTER_TO_UINT(g_queue_pop_head(&waiting)),
			     item);
		else
			surplus++;
	}
	g_queue_clear(&waiting);
}

/* A debug record may name an address inside the code of the next load. */
static void pair_with_next(struct dumpfile *file)
{
	u32 debug = NO_LOAD;

	for (u32 i = 0; file->unpaired[JITDUMP_DEBUG] && i < file->count; i++) {
		const struct item *item = &file->items[i];

		if (item->type == JITDUMP_DEBUG)
			debug = is_unpaired(item, JITDUMP_DEBUG) ? i : NO_LOAD;
		if (debug != NO_LOAD && lacks(item, JITDUMP_DEBUG)) {
			struct jitdump_load load = load_fields(file, item);
			u64 addr = file->items[debug].addr;

			if (addr > load.addr &&
			    addr - load.addr < load.code_size)
				join(file, debug, i);
		}
		if (item->type == JITDUMP_LOAD)
			debug = NO_LOAD;
	}
}

/*
 * Pairs a record with the last load before it. A move without an earlier load gets the first
 * later load. A debug record at the file's end may be waiting for a load that was never
 * written.
 */
static void pair_with_previous(struct dumpfile *file, u32 type,
			       const struct keyed *group, size_t count)
{
	u32 load = NO_LOAD;

	for (size_t i = count; type == JITDUMP_MOVE && i--;) {
		if (lacks(&file->items[group[i].item], type))
			load = group[i].item;
	}
	for (size_t i = 0; i < count; i++) {
		const struct item *item = &file->items[group[i].item];

		if (item->type == JITDUMP_LOAD)
			load = group[i].item;
		else if (load != NO_LOAD && lacks(&file->items[load], type) &&
			 (type == JITDUMP_MOVE ||
			  group[i].item < file->last_load ||
			  item->time <= file->items[load].time))
			join(file, group[i].item, load);
	}
}

/* Returns the load that follows the item, directly or after one record of the other type. */
static const struct item *load_beside(const struct dumpfile *file, u32 number)
{
	const struct item *item = &file->items[number],
			  *end = file->items + file->count, *next = item + 1;

	if (next < end && item_describes(next) && next->type != item->type)
		next++;
	return next < end && next->type == JITDUMP_LOAD ? next : NULL;
}

static bool shows_owner(const struct dumpfile *file, u32 number,
			const struct item *load)
{
	struct unwind_record unwind =
		unwind_record_read(dumpfile_record(file, &file->items[number]));

	return unwind.time == load->time &&
	       unwind_record_fits(&unwind, load_fields(file, load).code_size);
}

/*
 * The fast path. In most files each record of @type comes directly before its load. That order
 * is trusted if each record's address or time confirms it, or if every load has such a record.
 */
static void pair_if_orderly(struct dumpfile *file, u32 type)
{
	bool all_show_it = true;
	u32 loads = 0, records = 0;

	for (u32 i = 0; file->unpaired[type] && i < file->count; i++) {
		const struct item *item = &file->items[i], *load;

		loads += item->type == JITDUMP_LOAD;
		if (item->type != type)
			continue;
		load = load_beside(file, i);
		if (!load ||
		    (type == JITDUMP_DEBUG && load->addr != item->addr))
			return;
		all_show_it = all_show_it && (type == JITDUMP_DEBUG ||
					      shows_owner(file, i, load));
		records++;
	}
	for (u32 i = 0;
	     records && (all_show_it || records == loads) && i < file->count;
	     i++) {
		if (file->items[i].type == type)
			join(file, i, load_beside(file, i) - file->items);
	}
}

void pair_records(struct dumpfile *file)
{
	for (u32 i = 0; i < file->count; i++) {
		if (file->items[i].type == JITDUMP_LOAD) {
			file->items[i].load = i;
			file->last_load = i;
		} else if (file->items[i].type <= JITDUMP_UNWIND) {
			file->unpaired[file->items[i].type]++;
		}
	}

	pair_if_orderly(file, JITDUMP_DEBUG);
	pair_by(file, JITDUMP_DEBUG, BY_ADDRESS | BY_TIME, pair_in_turn);
	pair_with_next(file);
	pair_by(file, JITDUMP_DEBUG, BY_ADDRESS, pair_in_turn);
	pair_by(file, JITDUMP_DEBUG, BY_ADDRESS, pair_with_previous);

	pair_if_orderly(file, JITDUMP_UNWIND);
	pair_by(file, JITDUMP_UNWIND, BY_TIME, pair_unwinds);
	pair_by(file, JITDUMP_UNWIND, 0, pair_unwinds);

	pair_by(file, JITDUMP_MOVE, BY_INDEX | BY_PID, pair_with_previous);
	pair_by(file, JITDUMP_MOVE, BY_INDEX, pair_with_previous);
}
