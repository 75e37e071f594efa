// SPDX-License-Identifier: GPL-2.0-only
/*
 * While all of a process's reports arrive, code holds from its load to its unload. That leaves three
 * times in which code may have been replaced without a report: before the first report, while
 * reports were lost, and after the last that is known to have arrived. In those times only pinned
 * code holds, and only as far as the nearest mapping of its address.
 */

#include "base/clock.h"
#include "base/range-map.h"
#include "base/search.h"
#include "name/loads/reports.h"

/* Code that has been loaded, and not yet unloaded. */
struct loaded {
	u64 start;
	u64 end;
	struct span *span;
};

/* The replay of one address space's records. */
struct replay {
	struct codemap *map;
	struct space *space;
	u64 mappings_end;
	u64 skew;
	u64 whole_until;
	GPtrArray *batches; /* of JOURNAL_UNWOUND records */
	struct range_map loaded;
	GPtrArray *codes; /* of struct jit_code */
};

static const struct range_ops loaded_ops = { sizeof(struct loaded) };

static const struct journal_report *report_of(const struct span *span)
{
	return ((const struct jit_code *)span->value)->source;
}

/* Returns the times around @time in which the code of @report cannot have been replaced. */
static struct window safe_around(const struct replay *replay,
				 const struct journal_report *report, u64 time)
{
	struct window same = { 0, TIME_NEVER };

	if (report->flags & JOURNAL_REPORT_PINNED &&
	    time <= replay->mappings_end &&
	    spans_find(&replay->space->mappings, report->start, time, &same))
		return same;
	return (struct window){ time, time };
}

static void unload(struct replay *replay, const struct journal_report *report)
{
	u64 time = report->record.time - MIN(report->record.time, replay->skew);
	const struct loaded *old;

	while ((old = range_map_first_in(&replay->loaded, report->start,
					 report->start + report->size))) {
		span_end(old->span, time);
		range_map_remove(&replay->loaded, old->start);
	}
}

/* Capture knows a stub by its instructions, and some bytes of a method may look the same. */
static bool is_mistaken(const struct replay *replay,
			const struct journal_report *report)
{
	const struct loaded *old;

	if (!(report->flags & JOURNAL_REPORT_UNWATCHED))
		return false;
	range_map_for_each_in(&replay->loaded, old, report->start,
			      report->start + report->size) {
		if (!(report_of(old->span)->flags & JOURNAL_REPORT_UNWATCHED))
			return true;
	}
	return false;
}

static void load(struct replay *replay, const struct journal_report *report)
{
	bool is_earlier = report->flags & JOURNAL_REPORT_EARLIER;
	u64 time = report->record.time;
	struct code code = {
		.addr = report->start,
		.size = report->size,
		.name = (const char *)report->data,
		.name_size = report->name_size,
		.bytes = report->bytes_size ? report->data + report->name_size :
					      NULL,
	};
	struct jit_code *jit = codemap_add_code(replay->map, &code);

	jit->source = report;
	jit->origin = ORIGIN_REPORT;
	if (is_earlier)
		time = safe_around(replay, report, time).from;
	if (!(report->flags & JOURNAL_REPORT_PINNED))
		time += replay->skew;

	codemap_add_event(replay->map, replay->space, jit,
			  (struct code_event){ .time = time,
					       .tid = report->tid,
					       .addr = code.addr,
					       .is_sighting = is_earlier });
	jit->span = spans_add(&replay->space->code, code.addr, code.size, time,
			      jit);
	range_map_insert(&replay->loaded,
			 &(struct loaded){ code.addr, code.addr + code.size,
					   jit->span });
	g_ptr_array_add(replay->codes, jit);
}

/* Returns until when the code of @span holds, if reports are missing from @time on. */
static u64 holds_until(const struct replay *replay, const struct span *span,
		       u64 time)
{
	const struct journal_report *report = report_of(span);

	return safe_around(replay, report, MAX(time, report->record.time)).until;
}

/*
 * Listed code is dated back on the word that nothing had changed. If reports from before the list
 * turn out to be missing, a new mapping in between shows that other code may have been there.
 */
static bool is_misdated(const struct replay *replay, const struct span *span,
			u64 lost_since)
{
	const struct journal_report *report = report_of(span);

	return report->flags & JOURNAL_REPORT_EARLIER &&
	       lost_since < report->read_time &&
	       holds_until(replay, span, 0) <= report->read_time;
}

/*
 * No code outlasts a loss; the process has to report its code anew. Code whose unload did arrive
 * is in doubt too, since the unload may have been that of a successor.
 */
static void lose(struct replay *replay, const struct journal_reports *lost)
{
	for (guint i = 0; i < replay->codes->len; i++) {
		struct span *span =
			((struct jit_code *)replay->codes->pdata[i])->span;

		if (is_misdated(replay, span, lost->since))
			span_end(span, span->from);
		span_end(span, MIN(holds_until(replay, span, lost->since),
				   lost->record.time));
	}
	range_map_clear(&replay->loaded);
}

/*
 * Reports come too late for the unwinder, which reads instructions from the process's memory. Returns
 * the time of the first sample that was unwound after @time.
 */
static u64 first_unwound_after(const struct replay *replay, u64 time)
{
	struct journal_reports **batches = (void *)replay->batches->pdata;
	size_t count = replay->batches->len;
	size_t earlier = COUNT_UP_TO(count, i, batches[i]->record.time, time);

	return earlier < count ? batches[earlier]->since : TIME_NEVER;
}

/* Applies what is known only at the end to the codes since the last loss, and forgets them. */
static void settle(struct replay *replay)
{
	for (guint i = 0; i < replay->codes->len; i++) {
		struct jit_code *jit = replay->codes->pdata[i];
		const struct journal_report *report = jit->source;
		u64 gone;

		jit->shown_until =
			holds_until(replay, jit->span,
				    report->flags & JOURNAL_REPORT_UNWATCHED ?
					    0 :
					    replay->whole_until);
		gone = MIN(jit->span->until, jit->shown_until);
		jit->read_until =
			first_unwound_after(replay,
					    MIN(gone, replay->space->ended));
		if (report->read_time > gone)
			jit->code.bytes = NULL;
	}
	g_ptr_array_set_size(replay->codes, 0);
}

/* At the same time, losses and unloads come before loads. A repeated report compares equal. */
static int compare_records(const void *left, const void *right)
{
	const struct journal_report *a = *(void *const *)left,
				    *b = *(void *const *)right;
	int order = COMPARE(a->record.time, b->record.time) ?:
			    COMPARE(b->record.type, a->record.type);

	if (order || a->record.type != JOURNAL_REPORT)
		return order;
	return COMPARE(!!a->name_size, !!b->name_size) ?:
		       COMPARE(a->start, b->start);
}

static void replay_records(struct replay *replay, GPtrArray *records)
{
	g_ptr_array_sort(records, compare_records);
	for (guint i = 0; i < records->len; i++) {
		const struct jitprof_record *record = records->pdata[i];

		if (record->type == JOURNAL_REPORTS_WHOLE)
			replay->whole_until = record->time;
		else if (record->type == JOURNAL_UNWOUND)
			g_ptr_array_add(replay->batches, (void *)record);
	}
	for (guint i = 0; i < records->len; i++) {
		const struct journal_report *report = records->pdata[i];

		if (report->record.type == JOURNAL_REPORTS_LOST) {
			lose(replay, records->pdata[i]);
			settle(replay);
		} else if (report->record.type == JOURNAL_REPORT &&
			   !is_mistaken(replay, report) &&
			   (!i || compare_records(&records->pdata[i - 1],
						  &records->pdata[i]))) {
			unload(replay, report);
			if (report->name_size)
				load(replay, report);
		}
	}
	settle(replay);
}

/* Returns an array of records for each struct space that has any. */
static GHashTable *gather(struct codemap *map, const struct journal *journal)
{
	GHashTable *by_space =
		g_hash_table_new_full(NULL, NULL, NULL,
				      (GDestroyNotify)g_ptr_array_unref);
	const struct jitprof_record *record;

	journal_for_each_other(journal, record) {
		const struct journal_reports *about = (const void *)record;
		struct space *space;

		if (record->type < JOURNAL_REPORT ||
		    record->type > JOURNAL_UNWOUND)
			continue;
		/* All four begin with the pid. A batch may be unwound after its process has gone. */
		space = codemap_space(map, about->pid,
				      record->type == JOURNAL_UNWOUND ?
					      about->since :
					      record->time);
		if (!g_hash_table_contains(by_space, space))
			g_hash_table_insert(by_space, space, g_ptr_array_new());
		g_ptr_array_add(g_hash_table_lookup(by_space, space),
				(void *)record);
	}
	return by_space;
}

u64 reports_add(struct codemap *map, const struct journal *journal,
		u64 mappings_end, u64 skew)
{
	g_autoptr(GHashTable) by_space = gather(map, journal);
	guint before = map->codes->len;

	for (guint i = 0; i < map->spaces.values->len; i++) {
		struct replay replay = { map, map->spaces.values->pdata[i],
					 mappings_end, skew };
		GPtrArray *records =
			g_hash_table_lookup(by_space, replay.space);

		if (!records)
			continue;
		replay.codes = g_ptr_array_new();
		replay.batches = g_ptr_array_new();
		range_map_init(&replay.loaded, &loaded_ops);
		replay_records(&replay, records);
		range_map_clear(&replay.loaded);
		g_ptr_array_unref(replay.batches);
		g_ptr_array_unref(replay.codes);
	}
	return map->codes->len - before;
}
