// SPDX-License-Identifier: GPL-2.0-only
/*
 * A record is trusted if its contents fill its size exactly, or if it is padded and no other
 * record begins inside it. After any other record, the scan searches for the next unmistakable
 * record, called a landmark, and judges the bytes up to there. The result of the search is
 * cached.
 */

#include "base/pages.h"
#include "format/jitdump/repair/scan.h"
#include "format/jitdump/repair/survey.h"

#define PREFIX_SIZE sizeof(struct jitdump_prefix)
/* Three days, in nanoseconds. */
#define PLAUSIBLE_GAP (1ULL << 48)
/* With the type and the size at the last of so many offsets, there are 64 bytes. */
#define CANDIDATES_MAX 57
#define LOOK_AHEAD 4096
/* Few producers' records are smaller on average. */
#define LIKELY_SIZE 256

struct scan {
	struct dumpfile *file;
	GArray *items;
	u64 landmark; /* the result of the last search */
};

static inline bool peek(const struct dumpfile *file, u64 offset,
			struct item *ret)
{
	struct jitdump_record record = { .body = file->bytes,
					 .swapped = jitdump_is_swapped(
						 &file->header) };

	if (!cursor_take(&record.body, offset) ||
	    !jitdump_take(&record, &record.prefix))
		return false;
	*ret = (struct item){ offset, record.prefix.time, record.prefix.size,
			      record.prefix.type, NO_LOAD };
	return true;
}

static bool fits(const struct dumpfile *file, const struct item *item)
{
	return item->size >= PREFIX_SIZE &&
	       item->size <= file->bytes.left - item->offset;
}

static bool is_known(const struct item *item)
{
	return item->type <= JITDUMP_UNWIND;
}

static s64 load_slack(struct jitdump_record record)
{
	struct jitdump_load load;
	struct code code;

	if (!jitdump_read_load(record, &load, &code))
		return INT64_MIN;
	return (s64)(record.body.left - sizeof(load) - code.name_size - 1) -
	       code.size;
}

static s64 debug_slack(const struct dumpfile *file,
		       const struct jitdump_record *record)
{
	struct jitdump_entries entries;

	if (!jitdump_entries_begin(&entries, record, &file->header))
		return INT64_MIN;
	while (jitdump_entries_next(&entries))
		continue;
	return entries.taken < entries.debug.count ?
		       -1 :
		       (s64)entries.record.body.left;
}

/*
 * Returns by how many bytes a record's size exceeds its contents. The record must fit the file.
 * The result is negative if contents are missing, and INT64_MIN if not even the fixed part can
 * be read.
 */
static s64 slack(const struct dumpfile *file, const struct item *item)
{
	struct jitdump_record record = dumpfile_record(file, item);
	struct jitdump_unwind unwind;
	struct jitdump_move move;

	switch (item->type) {
	case JITDUMP_LOAD:
		return load_slack(record);
	case JITDUMP_DEBUG:
		return debug_slack(file, &record);
	case JITDUMP_MOVE:
		return jitdump_take(&record, &move) ? (s64)record.body.left :
						      INT64_MIN;
	case JITDUMP_UNWIND:
		return jitdump_take(&record, &unwind) &&
				       unwind.size <= record.body.left ?
			       (s64)(record.body.left - unwind.size) :
			       INT64_MIN;
	default:
		return (s64)record.body.left;
	}
}

static bool is_full(const struct dumpfile *file, const struct item *item)
{
	return is_known(item) && fits(file, item) &&
	       (u64)slack(file, item) <= PADDING_MAX;
}

/* Whether a record could begin at @offset, even a record that the file's end cuts short. */
static bool could_begin(const struct dumpfile *file, u64 offset)
{
	struct item item;

	return !peek(file, offset, &item) || fits(file, &item) ||
	       (is_known(&item) && item.size >= PREFIX_SIZE);
}

static bool is_followed_by_known(const struct dumpfile *file,
				 const struct item *item)
{
	struct item next;

	return !peek(file, item->offset + item->size, &next) ||
	       (is_known(&next) && next.size >= PREFIX_SIZE);
}

/* As is_full() for a known record that fits, in a time that does not depend on its size. */
static bool looks_full(const struct dumpfile *file, const struct item *item)
{
	struct jitdump_record record = dumpfile_record(file, item);
	struct jitdump_debug_entry entry;
	struct jitdump_debug debug;
	struct jitdump_load load;
	s64 spare;

	if (item->type == JITDUMP_DEBUG)
		return jitdump_take(&record, &debug) && debug.count &&
		       debug.count <= record.body.left / sizeof(entry) &&
		       jitdump_take(&record, &entry) &&
		       MAX(entry.addr, debug.addr) -
				       MIN(entry.addr, debug.addr) <=
			       UINT32_MAX;
	if (item->type != JITDUMP_LOAD)
		return is_full(file, item);

	/*
	 * The search for the name's end is short, as it stops at the zeros in the next
	 * plausible prefix.
	 */
	if (!jitdump_take(&record, &load) || load.code_size > UINT32_MAX)
		return false;
	spare = slack(file, item);
	return (u64)spare <= PADDING_MAX ||
	       (load.code_size && load.addr && spare == -(s64)load.code_size);
}

static bool is_unmistakable(const struct scan *scan, struct item item)
{
	const struct dumpfile *file = scan->file;
	const GArray *items = scan->items;

	if (!looks_full(file, &item))
		return false;
	if (item.type == JITDUMP_LOAD && slack(file, &item) == 0)
		return true;

	/* Other records are easier to mistake, so their neighbours must be plausible too. */
	if (items->len) {
		u64 last =
			g_array_index(items, struct item, items->len - 1).time;

		if (MAX(last, item.time) - MIN(last, item.time) > PLAUSIBLE_GAP)
			return false;
	}
	return is_followed_by_known(file, &item);
}

/* Returns a bit for each of the 8 bytes at @bytes: whether the byte is 0. */
static u64 find_zeros(const u8 *bytes)
{
	const u64 lows = 0x7f7f7f7f7f7f7f7fULL;
	u64 word;

	memcpy(&word, bytes, sizeof(word));
	word = GUINT64_FROM_LE(word);
	word = ~(((word & lows) + lows) | word | lows);
	/* The multiplication gathers the top bits of all bytes in the highest byte. */
	return (word >> 7) * 0x0102040810204080ULL >> 56;
}

/*
 * Returns a bit for each of up to CANDIDATES_MAX offsets: whether a record of a known type could begin
 * there. Such a type has three bytes that are 0, and a size that is not 0 follows it. A whole prefix
 * must fit the file at each offset before @end.
 */
static u64 find_candidates(const struct dumpfile *file, u64 offset, u64 end)
{
	u64 count = MIN(end - offset, CANDIDATES_MAX), zeros = 0, threes;

	for (u64 at = 0; at < count + 7; at += 8)
		zeros |= find_zeros(file->bytes.pos + offset + at) << at;
	threes = zeros & zeros >> 1 & zeros >> 2;
	return threes >> !jitdump_is_swapped(&file->header) &
	       ~(threes >> 4 & zeros >> 7) & ((1ULL << count) - 1);
}

/* Returns the offset of the first unmistakable record, or @end. */
static u64 find_landmark(const struct scan *scan, u64 offset, u64 end)
{
	const struct dumpfile *file = scan->file;
	u64 stop = MIN(end, file->bytes.left - PREFIX_SIZE + 1);
	struct item item;

	for (; offset < stop; offset += CANDIDATES_MAX) {
		for (u64 bits = find_candidates(file, offset, stop); bits;
		     bits &= bits - 1) {
			if (peek(file, offset + __builtin_ctzll(bits), &item) &&
			    is_known(&item) && fits(file, &item) &&
			    is_unmistakable(scan, item))
				return item.offset;
		}
	}
	return end;
}

static u64 next_landmark(struct scan *scan, u64 after)
{
	if (scan->landmark <= after)
		scan->landmark =
			find_landmark(scan, after + 1, scan->file->bytes.left);
	return scan->landmark;
}

static u64 add_surveyed_item(struct scan *scan, const struct item *item)
{
	g_array_append_val(scan->items, *item);
	return item->offset + item->size;
}

static u64 add_item(struct scan *scan, struct item *item)
{
	survey_item(scan->file, item);
	return add_surveyed_item(scan, item);
}

/*
 * Makes @item end at @end, if the record is then complete. A load must then have no padding,
 * which would be taken for code, and an address, since mere zeros are not a load.
 */
static bool resize(const struct dumpfile *file, struct item *item, u64 end)
{
	struct item resized = *item;

	resized.size = MIN(end - item->offset, UINT32_MAX);
	if (!end || resized.size == item->size || !is_full(file, &resized) ||
	    (item->type == JITDUMP_LOAD &&
	     (slack(file, &resized) ||
	      !dumpfile_load(file, &resized, NULL).addr)))
		return false;
	*item = resized;
	return true;
}

static bool is_beyond_doubt(const struct scan *scan, struct item *item)
{
	const struct dumpfile *file = scan->file;
	u64 sure = 0, end = item->offset + item->size;

	if (!is_known(item) || !fits(file, item) ||
	    !is_followed_by_known(file, item))
		return false;
	if (item->type == JITDUMP_LOAD || item->type == JITDUMP_DEBUG)
		sure = survey_item(file, item);
	else if (is_full(file, item))
		sure = slack(file, item) ? 1 : item->size;
	return sure && find_landmark(scan, item->offset + sure, end) == end;
}

/* Where a load ends by its name and its code's size, or 0. */
static u64 implied_end(const struct dumpfile *file, struct item item,
		       u64 landmark)
{
	struct item next;
	s64 spare;

	item.size = MIN(landmark - item.offset, UINT32_MAX);
	if (item.type != JITDUMP_LOAD || !fits(file, &item))
		return 0;
	spare = slack(file, &item);
	if (spare < 0 || !peek(file, item.offset + item.size - spare, &next) ||
	    next.type != JITDUMP_LOAD)
		return 0;
	return next.offset;
}

/* Whether a record is unusual but undamaged, such as an unknown type or a load without its code. */
static bool is_only_odd(const struct dumpfile *file, const struct item *item)
{
	return could_begin(file, item->offset + item->size) &&
	       slack(file, item) != INT64_MIN;
}

static u64 skip(struct dumpfile *file, enum finding_kind kind, u64 offset,
		u64 end)
{
	findings_add(&file->findings, kind, offset)->bytes += end - offset;
	return end;
}

/* Scans the record or the damage at @offset. Returns the offset at which to continue. */
static u64 scan_one(struct scan *scan, u64 offset)
{
	struct dumpfile *file = scan->file;
	struct item item;
	bool searched = scan->landmark <= offset, has_room, torn;
	u64 landmark;

	if (!peek(file, offset, &item))
		return skip(file, FOUND_TORN_TAIL, offset, file->bytes.left);
	if (is_beyond_doubt(scan, &item))
		return add_surveyed_item(scan, &item);

	landmark = next_landmark(scan, offset);
	has_room = fits(file, &item) && offset + item.size <= landmark;
	if (has_room && is_full(file, &item))
		return add_item(scan, &item);

	/* Trying each of many odd records up to one landmark is quadratic. */
	if ((searched && resize(file, &item, landmark)) ||
	    (!(has_room && is_followed_by_known(file, &item)) &&
	     resize(file, &item, implied_end(file, item, landmark))) ||
	    (item.type == JITDUMP_LOAD && resize(file, &item, landmark))) {
		findings_add(&file->findings, FOUND_WRONG_SIZE, offset);
		return add_item(scan, &item);
	}
	if (has_room && is_only_odd(file, &item))
		return add_item(scan, &item);

	torn = landmark == file->bytes.left && item.size > landmark - offset &&
	       is_known(&item);
	if (torn)
		file->torn_time = item.time;
	return skip(file, torn ? FOUND_TORN_TAIL : FOUND_GARBAGE, offset,
		    landmark);
}

/* A larger header than ours is right if a record follows it. */
bool scan_header_size_is_right(const struct dumpfile *file)
{
	u32 size = file->header.size;
	struct item item;

	return size == sizeof(file->header) ||
	       (size > sizeof(file->header) && size <= file->bytes.left &&
		could_begin(file, size) &&
		!(peek(file, sizeof(file->header), &item) &&
		  is_full(file, &item)));
}

/*
 * A record's offset follows from the size of the record before, so the processor cannot fetch the
 * record early by itself. docs/performance.md has the gain.
 */
static void look_ahead(const struct dumpfile *file, u64 from, u64 to)
{
	for (u64 at = from; to - from < LOOK_AHEAD && at < to &&
			    at + LOOK_AHEAD < file->bytes.left;
	     at += CACHE_LINE)
		__builtin_prefetch(file->bytes.pos + at + LOOK_AHEAD);
}

void scan_records(struct dumpfile *file)
{
	struct scan scan = { file,
			     g_array_new(FALSE, FALSE, sizeof(struct item)) };
	u64 next;

	pages_reserve(scan.items,
		      MIN(file->bytes.left / LIKELY_SIZE, 1U << 24));
	for (u64 offset = file->header.size; offset < file->bytes.left;
	     offset = next) {
		next = scan_one(&scan, offset);
		look_ahead(file, offset, next);
		dumpfile_shed(file, next - offset);
	}

	file->count = scan.items->len;
	file->items = (struct item *)g_array_free(scan.items, FALSE);
}
