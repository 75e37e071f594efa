// SPDX-License-Identifier: GPL-2.0-only

#include "base/clock.h"
#include "base/fatal.h"
#include "base/search.h"
#include "base/sort.h"
#include "journal/record.h"
#include "name/codemap/saved.h"
#include "protocol/notes.h"

static const enum origin origins[] = {
	[JOURNAL_ORIGIN_MODULE] = ORIGIN_MODULE,
	[JOURNAL_ORIGIN_JITDUMP] = ORIGIN_DUMP,
	[JOURNAL_ORIGIN_PERF_MAP] = ORIGIN_MAP,
	[JOURNAL_ORIGIN_REPORT] = ORIGIN_REPORT,
};

/* A span or an event, and the number of its code. */
struct part {
	u32 code;
	union {
		struct journal_saved_span span;
		struct journal_saved_event event;
	};
};

struct saver {
	const struct codemap *map;
	GArray *spans; /* these two are of struct part, sorted by code */
	GArray *events;
};

/* Returns JOURNAL_ORIGINS for code that is not saved. */
static u32 origin_of(const struct jit_code *jit)
{
	u32 origin = 0;

	while (origin < JOURNAL_ORIGINS && origins[origin] != jit->origin)
		origin++;
	return origin;
}

bool saved_takes(const struct jit_code *jit)
{
	return origin_of(jit) != JOURNAL_ORIGINS;
}

bool saved_replaces(const struct jitprof_record *record)
{
	switch (record->type) {
	case JOURNAL_FILE:
		return ((const struct journal_file *)record)->format !=
		       JOURNAL_AGENT_LOG;
	case JOURNAL_COPIED:
	case JOURNAL_CODE_LINES:
	case JOURNAL_REPORT:
	case JOURNAL_REPORTS_WHOLE:
	case JOURNAL_REPORTS_LOST:
	case JOURNAL_UNWOUND:
	case JOURNAL_SAVED_SPACE:
	case JOURNAL_SAVED_CODE:
		return true;
	default:
		return record_is_code(record);
	}
}

/*
 * Returns a time at which the space's pid means this space, or TIME_NEVER. A pid's first space also
 * has all earlier times, which counts if the next space was born at the same instant.
 */
static u64 time_of(const struct codemap *map, const struct space *space)
{
	if (history_at(&map->spaces, space->pid, space->born) == space)
		return space->born;
	return history_at(&map->spaces, space->pid, 0) == space ? 0 :
								  TIME_NEVER;
}

static bool gather_spans(struct saver *saver, const struct space *space,
			 const GPtrArray *spans)
{
	u64 time = time_of(saver->map, space);

	for (guint i = 0; i < spans->len; i++) {
		const struct span *span = spans->pdata[i];
		struct part part = {
			((const struct jit_code *)span->value)->number,
			.span = { space->pid, i, time, span->start, span->from,
				  span->until }
		};

		g_array_append_val(saver->spans, part);
	}
	return !spans->len || time != TIME_NEVER;
}

static void gather_events(struct saver *saver)
{
	const GArray *events = saver->map->events;

	for (guint i = 0; i < events->len; i++) {
		const struct code_event *event =
			&g_array_index(events, struct code_event, i);
		struct part part = {
			container_of(event->code, struct jit_code, code)->number,
			.event = { event->time, event->addr, event->moved_from,
				   event->pid, event->tid,
				   (event->is_32_bit ? JOURNAL_SAVED_32_BIT :
						       0) |
					   (event->is_sighting ?
						    JOURNAL_SAVED_EARLIER :
						    0) }
		};

		g_array_append_val(saver->events, part);
	}
}

static int compare_parts(const void *a, const void *b)
{
	return COMPARE(((const struct part *)a)->code,
		       ((const struct part *)b)->code);
}

struct saver *saver_create(const struct codemap *map)
{
	struct saver *saver = g_new(struct saver, 1);

	*saver = (struct saver){
		map, g_array_new(FALSE, FALSE, sizeof(struct part)),
		g_array_new(FALSE, FALSE, sizeof(struct part))
	};
	for (guint i = 0; i < map->spaces.values->len; i++) {
		const struct space *space = map->spaces.values->pdata[i];

		if (!gather_spans(saver, space, space->code.all) ||
		    !gather_spans(saver, space, space->listed.all)) {
			saver_destroy(saver);
			return NULL;
		}
	}
	gather_events(saver);
	sort_array(saver->spans, compare_parts);
	sort_array(saver->events, compare_parts);
	return saver;
}

void saver_destroy(struct saver *saver)
{
	g_array_unref(saver->spans);
	g_array_unref(saver->events);
	g_free(saver);
}

/* Appends the first @size bytes of each of the code's @parts to @record. Returns how many. */
static u32 append_parts(GByteArray *record, const GArray *all, u32 code,
			size_t size)
{
	const struct part *parts = (const void *)all->data;
	size_t first =
		code ? COUNT_UP_TO(all->len, i, parts[i].code, code - 1) : 0;
	size_t end = first;

	for (; end < all->len && parts[end].code == code; end++)
		g_byte_array_append(record, (const u8 *)&parts[end].span, size);
	return end - first;
}

static u8 *append_zeros(GByteArray *record, size_t size)
{
	g_byte_array_set_size(record, record->len + size);
	return memset(record->data + record->len - size, 0, size);
}

static u32 flags_of(const struct jit_code *jit)
{
	return (jit->contested ? JOURNAL_SAVED_CONTESTED : 0) |
	       (jit->shows_overload ? JOURNAL_SAVED_SHOWS_OVERLOAD : 0);
}

struct jitprof_record *saver_code(const struct saver *saver,
				  const struct jit_code *jit, bool is_whole)
{
	GByteArray *record = g_byte_array_new();
	struct code code = jit->code;
	struct journal_saved_code head = {
		{ JOURNAL_SAVED_CODE },	     .addr = code.addr,
		.size = code.size,	     .origin = origin_of(jit),
		.flags = flags_of(jit),	     .overload = jit->overload,
		.name_size = code.name_size, .file_size = strlen(jit->file) + 1,
	};

	if (jit->origin == ORIGIN_MAP) {
		head.contested_until = jit->contested_until;
		head.map_id = jit->map_id;
	} else if (jit->origin == ORIGIN_REPORT) {
		head.shown_until = jit->shown_until;
		head.read_until = jit->read_until;
	}
	code.twin.exists = false;
	if (!is_whole) {
		/* The first line may be where the function is defined. */
		code.nr_lines = MIN(code.nr_lines, 1);
		code.bytes = NULL;
		code.tree = NULL;
		code.unwind.size = 0;
	}
	head.notes_size = notes_size(&code);
	head.bytes_size = code.bytes ? code.size : 0;

	append_zeros(record, sizeof(head));
	head.nr_spans = append_parts(record, saver->spans, jit->number,
				     sizeof(struct journal_saved_span));
	head.nr_events = append_parts(record, saver->events, jit->number,
				      sizeof(struct journal_saved_event));
	notes_write(&code, append_zeros(record, head.notes_size));
	g_byte_array_append(record, (const u8 *)jit->file, head.file_size);
	g_byte_array_append(record, (const u8 *)code.name, head.name_size);
	if (head.bytes_size)
		g_byte_array_append(record, code.bytes, head.bytes_size);
	append_zeros(record, ALIGN8(record->len) - record->len);

	head.record.size = record->len;
	return memcpy(g_byte_array_free(record, FALSE), &head, sizeof(head));
}

void saver_spaces(const struct saver *saver, GPtrArray *records)
{
	const GPtrArray *spaces = saver->map->spaces.values;

	for (guint i = 0; i < spaces->len; i++) {
		const struct space *space = spaces->pdata[i];
		struct journal_saved_space saved = {
			RECORD_HEAD(saved, JOURNAL_SAVED_SPACE,
				    time_of(saver->map, space)),
			space->pid,
			.first_late_load = space->first_late_load,
			.dump_ends = space->dump_ends,
			.dump_torn = space->dump_torn,
		};

		if (saved.record.time != TIME_NEVER &&
		    (saved.first_late_load != TIME_NEVER ||
		     saved.dump_ends != TIME_NEVER))
			g_ptr_array_add(records,
					g_memdup2(&saved, sizeof(saved)));
	}
}

static void add_span(struct codemap *map, struct jit_code *jit,
		     const struct journal_saved_span *saved)
{
	struct space *space = codemap_space(map, saved->pid, saved->space_time);

	jit->span = spans_add(jit->origin == ORIGIN_MAP ? &space->listed :
							  &space->code,
			      saved->start, jit->code.size, saved->from, jit);
	span_set_rank(jit->span, saved->rank);
	span_end(jit->span, saved->until);
}

static void add_event(struct codemap *map, const struct jit_code *jit,
		      const struct journal_saved_event *saved)
{
	struct code_event event = {
		saved->time,
		saved->pid,
		saved->tid,
		saved->addr,
		saved->moved_from,
		.is_32_bit = saved->flags & JOURNAL_SAVED_32_BIT,
		.is_sighting = saved->flags & JOURNAL_SAVED_EARLIER,
		.code = &jit->code,
	};

	g_array_append_val(map->events, event);
}

void saved_add_code(struct codemap *map, const struct journal_saved_code *saved)
{
	const struct journal_saved_span *spans = (const void *)saved->data;
	const struct journal_saved_event *events =
		(const void *)(spans + saved->nr_spans);
	const char *notes = (const void *)(events + saved->nr_events);
	const char *file = notes + saved->notes_size,
		   *name = file + saved->file_size;
	struct code code = {
		.addr = saved->addr,
		.size = saved->size,
		.name = name,
		.name_size = saved->name_size,
		.bytes = saved->bytes_size ?
				 (const u8 *)name + saved->name_size :
				 NULL,
		.is_settled = true,
	};
	struct jit_code *jit;

	if (notes_read(&code, notes, saved->notes_size))
		fatal_out_of_memory();
	jit = codemap_add_code(map, &code);
	jit->file = file;
	jit->origin = origins[saved->origin];
	jit->contested = saved->flags & JOURNAL_SAVED_CONTESTED;
	jit->shows_overload = saved->flags & JOURNAL_SAVED_SHOWS_OVERLOAD;
	jit->overload = saved->overload;
	if (jit->origin == ORIGIN_MAP) {
		jit->contested_until = saved->contested_until;
		jit->map_id = saved->map_id;
	} else if (jit->origin == ORIGIN_REPORT) {
		jit->shown_until = saved->shown_until;
		jit->read_until = saved->read_until;
	}

	for (u32 i = 0; i < saved->nr_spans; i++)
		add_span(map, jit, &spans[i]);
	for (u32 i = 0; i < saved->nr_events; i++)
		add_event(map, jit, &events[i]);
}

void saved_add_space(struct codemap *map,
		     const struct journal_saved_space *saved)
{
	struct space *space =
		codemap_space(map, saved->pid, saved->record.time);

	space->first_late_load = saved->first_late_load;
	space->dump_ends = saved->dump_ends;
	space->dump_torn = saved->dump_torn;
}
