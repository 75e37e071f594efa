// SPDX-License-Identifier: GPL-2.0-only

#include "base/clock.h"
#include "base/search.h"
#include "format/jitdump/repair/inspect.h"

/* No thread waits this long for the lock of a jitdump. */
#define RACE_MAX (10 * NSEC_PER_SEC)

static void inspect_contents(struct dumpfile *file, const struct item *item)
{
	struct findings *findings = &file->findings;
	bool is_debug = item->type == JITDUMP_DEBUG;

	if (item->has_garbled_name)
		findings_add(findings, FOUND_DEBUG_NAME, item->offset);
	if (item->has_short_name)
		findings_add(findings, FOUND_SAME_FILE, item->offset);
	if (item->lacks_contents)
		findings_add(findings,
			     is_debug ? FOUND_DEBUG_COUNT : FOUND_MISSING_CODE,
			     item->offset);
	if (is_debug && item->load != NO_LOAD &&
	    file->items[item->load].biases_lines)
		findings_add(findings, FOUND_LINE_BIAS, item->offset);
	if (item->type > JITDUMP_UNWIND)
		findings_add(findings, FOUND_UNKNOWN_TYPE, item->offset);
}

static void inspect_positions(struct dumpfile *file)
{
	struct findings *findings = &file->findings;
	u32 next_load = NO_LOAD;
	bool followed = false;

	for (u32 i = file->count; i--;) {
		const struct item *item = &file->items[i];
		bool is_move = item->type == JITDUMP_MOVE;

		if (item->type == JITDUMP_LOAD)
			next_load = i;
		if (item_describes(item) && item->load != next_load)
			findings_add(findings, FOUND_SEPARATED, item->offset);
		if ((item_describes(item) || is_move) && item->load == NO_LOAD)
			findings_add(findings, FOUND_NO_LOAD, item->offset);
		else if (is_move && item->load > i)
			findings_add(findings, FOUND_EARLY_MOVE, item->offset);
		if (item_closes(item) && followed)
			findings_add(findings, FOUND_EARLY_CLOSE, item->offset);
		followed |= !item_closes(item);
	}
}

static void inspect_times(struct dumpfile *file, bool strict)
{
	struct findings *findings = &file->findings;
	u64 earliest = TIME_NEVER, latest = 0;

	for (u32 i = 0; i < file->count; i++) {
		const struct item *item = &file->items[i];

		if (i && item->time < item[-1].time)
			findings_add(findings, FOUND_INVERSION, item->offset);
		if (i && strict && item->time == item[-1].time)
			findings_add(findings, FOUND_TIE, item->offset);

		earliest = MIN(earliest, item->time);
		latest = MAX(latest, item->time);
		findings->largest_step_back =
			MAX(findings->largest_step_back, latest - item->time);
	}
	if (file->header.time > earliest)
		findings_add(findings, FOUND_HEADER_TIME,
			     offsetof(struct jitdump_header, time));
}

/*
 * A race reorders the records of different threads, but never the records of one thread. Clock
 * skew between CPUs looks the same, if no thread moves between those CPUs.
 */
static enum disorder judge_disorder(const struct dumpfile *file)
{
	g_autoptr(GHashTable) last_of_thread = g_hash_table_new(NULL, NULL);
	enum disorder verdict = DISORDER_UNKNOWN;
	u64 latest = 0;

	if (file->findings.largest_step_back > RACE_MAX &&
	    !(file->header.flags & JITDUMP_FLAG_CPU_COUNTER))
		return DISORDER_CLOCK;

	for (u32 i = 0; i < file->count; i++) {
		struct item *item = &file->items[i];
		const struct item *last;
		struct jitdump_load load;
		void *thread;

		if (item->type != JITDUMP_LOAD)
			continue;
		load = dumpfile_load(file, item, NULL);
		if (!load.tid)
			continue;
		thread = hash_key((u64)load.pid << 32 | load.tid);
		last = g_hash_table_lookup(last_of_thread, thread);
		if (last && item->time < last->time)
			return DISORDER_CLOCK;
		if (item->time < latest)
			verdict = DISORDER_RACE;
		latest = MAX(latest, item->time);
		g_hash_table_insert(last_of_thread, thread, item);
	}
	return verdict;
}

static bool indexes_rise(const struct dumpfile *file)
{
	u64 least = 0, index;

	for (u32 i = 0; i < file->count; i++) {
		if (file->items[i].type != JITDUMP_LOAD)
			continue;
		index = dumpfile_load(file, &file->items[i], NULL).index;
		if (index < least || index == UINT64_MAX)
			return false;
		least = index + 1;
	}
	return true;
}

static void inspect_indexes(struct dumpfile *file)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

	for (u32 i = 0; i < file->count; i++) {
		const struct item *item = &file->items[i];

		if (item->type == JITDUMP_LOAD &&
		    !g_hash_table_add(
			    seen,
			    hash_key(dumpfile_load(file, item, NULL).index)))
			findings_add(&file->findings, FOUND_REPEATED_INDEX,
				     item->offset);
	}
}

/* With @strict, equal times are a fault. */
void inspect_records(struct dumpfile *file, bool strict)
{
	for (u32 i = 0; i < file->count; i++)
		inspect_contents(file, &file->items[i]);
	inspect_positions(file);
	inspect_times(file, strict);
	if (!indexes_rise(file))
		inspect_indexes(file);
	if (file->findings.of[FOUND_INVERSION].count)
		file->findings.disorder = judge_disorder(file);
}
