// SPDX-License-Identifier: GPL-2.0-only

#include "base/search.h"
#include "source/perf/fields.h"
#include "unwind/frame.h"

#define TRAILER_FIELDS                                         \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | \
	 PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

void perf_layout_init(struct perf_layout *layout)
{
	layout->attrs =
		g_array_new(FALSE, FALSE, sizeof(struct perf_event_attr));
	layout->indexes = g_hash_table_new(NULL, NULL);
}

void perf_layout_exit(struct perf_layout *layout)
{
	g_hash_table_unref(layout->indexes);
	g_array_unref(layout->attrs);
}

void perf_layout_add_id(struct perf_layout *layout, u64 id, u32 index)
{
	g_hash_table_insert(layout->indexes, hash_key(id),
			    GUINT_TO_POINTER(index));
}

/* Reads 8 bytes to @ret if @type has @field. */
static bool take(struct cursor *body, u64 type, u64 field, void *ret)
{
	return !(type & field) || cursor_read(body, ret, sizeof(u64));
}

/* Reads the fields of fixed size, which a trailer has in the same order as a sample. */
static inline bool read_fixed(struct cursor *body, u64 type,
			      struct perf_fields *ret)
{
	u32 task[2] = { 0 }, cpu[2] = { 0 };
	u64 ignored;
	bool whole = take(body, type, PERF_SAMPLE_IP, &ret->ip) &&
		     take(body, type, PERF_SAMPLE_TID, task) &&
		     take(body, type, PERF_SAMPLE_TIME, &ret->time) &&
		     take(body, type, PERF_SAMPLE_ADDR, &ignored) &&
		     take(body, type, PERF_SAMPLE_ID, &ret->id) &&
		     take(body, type, PERF_SAMPLE_STREAM_ID, &ignored) &&
		     take(body, type, PERF_SAMPLE_CPU, cpu) &&
		     take(body, type, PERF_SAMPLE_PERIOD, &ret->period);

	ret->pid = task[0];
	ret->tid = task[1];
	ret->cpu = cpu[0];
	return whole;
}

static bool take_part(struct cursor *body, u64 size, struct cursor *ret)
{
	ret->pos = cursor_take(body, size);
	ret->left = ret->pos ? size : 0;
	return ret->pos;
}

static bool read_stack(struct cursor *body, const struct perf_event_attr *attr,
		       struct perf_fields *ret)
{
	u64 abi, room, size = 0;

	if (!(attr->sample_type & PERF_SAMPLE_REGS_USER) ||
	    !(attr->sample_type & PERF_SAMPLE_STACK_USER) ||
	    ~attr->sample_regs_user & UNWIND_PERF_REGS)
		return true;
	ret->regs_mask = attr->sample_regs_user;
	if (!cursor_read(body, &abi, sizeof(abi)) ||
	    !take_part(body,
		       abi ? __builtin_popcountll(ret->regs_mask) *
				       sizeof(u64) :
			     0,
		       &ret->regs) ||
	    !cursor_read(body, &room, sizeof(room)) ||
	    !take_part(body, room, &ret->stack) ||
	    (room && !cursor_read(body, &size, sizeof(size))))
		return false;
	ret->stack.left = MIN(room, size) & ~7ULL;
	if (abi != PERF_SAMPLE_REGS_ABI_64)
		ret->regs.left = 0;
	ret->lacks_user_frames = abi == PERF_SAMPLE_REGS_ABI_32;
	return true;
}

static bool read_link(struct cursor *body, bool is_there, u64 *ret)
{
	u64 abi = 0, link = 0;

	if (is_there && (!cursor_read(body, &abi, sizeof(abi)) ||
			 (abi && !cursor_read(body, &link, sizeof(link)))))
		return false;
	*ret = abi == PERF_SAMPLE_REGS_ABI_64 ? unwind_strip(link) : 0;
	return true;
}

/* The interrupt's registers are right only in the events that we open. */
static bool read_registers(struct cursor *body,
			   const struct perf_event_attr *attr,
			   struct perf_fields *ret)
{
	u64 type = attr->sample_type;
	bool user = type & PERF_SAMPLE_REGS_USER &&
		    !(type & PERF_SAMPLE_BRANCH_STACK) &&
		    attr->sample_regs_user == PERF_LINK_REGISTER;
	bool interrupt = type & PERF_SAMPLE_REGS_INTR &&
			 attr->sample_regs_intr == PERF_LINK_REGISTER;

	return read_link(body, user, &ret->user_link) &&
	       read_stack(body, attr, ret) &&
	       read_link(body, interrupt, &ret->link);
}

static inline bool read_sample(struct cursor body,
			       const struct perf_event_attr *attr,
			       struct perf_fields *ret)
{
	u64 type = attr->sample_type, frames = 0;
	u32 size = 0;

	ret->period = attr->freq ? 1 : attr->sample_period;
	return take(&body, type, PERF_SAMPLE_IDENTIFIER, &ret->id) &&
	       read_fixed(&body, type, ret) &&
	       take(&body, type, PERF_SAMPLE_CALLCHAIN, &frames) &&
	       frames <= UINT16_MAX &&
	       take_part(&body, frames * sizeof(u64), &ret->callchain) &&
	       (!(type & PERF_SAMPLE_RAW) ||
		cursor_read(&body, &size, sizeof(size))) &&
	       take_part(&body, size, &ret->raw) &&
	       read_registers(&body, attr, ret) &&
	       take(&body, type, PERF_SAMPLE_CGROUP, &ret->cgroup);
}

static bool read_trailer(struct cursor body, const struct perf_event_attr *attr,
			 struct perf_fields *ret)
{
	u64 type = attr->sample_id_all ? attr->sample_type & TRAILER_FIELDS : 0;
	size_t size = sizeof(u64) * __builtin_popcountll(type);

	return size <= body.left && cursor_take(&body, body.left - size) &&
	       read_fixed(&body, type, ret) &&
	       take(&body, type, PERF_SAMPLE_IDENTIFIER, &ret->id);
}

static bool read_record(const struct perf_event_header *record,
			const struct perf_event_attr *attr,
			struct perf_fields *ret)
{
	/* GCC would clear the struct with "rep stos", which takes longer than all the parsing. */
	static const volatile struct perf_fields none;
	struct cursor body = { (const u8 *)(record + 1),
			       record->size - sizeof(*record) };

	*ret = none;
	return record->type == PERF_RECORD_SAMPLE ?
		       read_sample(body, attr, ret) :
		       read_trailer(body, attr, ret);
}

/*
 * If events have different layouts, the id is first in a sample and last in any other record. The
 * records that the perf tool synthesizes have no id, and have the first event's layout.
 */
static u32 event_of(const struct perf_layout *layout,
		    const struct perf_event_header *record)
{
	const struct perf_event_attr *first = (const void *)layout->attrs->data;
	struct perf_fields fields;

	if (first->sample_type & PERF_SAMPLE_IDENTIFIER &&
	    record->size >= sizeof(*record) + sizeof(u64))
		memcpy(&fields.id,
		       (const u8 *)record +
			       (record->type == PERF_RECORD_SAMPLE ?
					sizeof(*record) :
					record->size - sizeof(u64)),
		       sizeof(u64));
	else
		read_record(record, first, &fields);
	return GPOINTER_TO_UINT(
		g_hash_table_lookup(layout->indexes, hash_key(fields.id)));
}

/* Returns whether the record is whole. */
bool perf_fields_read(const struct perf_layout *layout,
		      const struct perf_event_header *record,
		      struct perf_fields *ret)
{
	const struct perf_event_attr *attrs = (const void *)layout->attrs->data;
	u32 index = layout->attrs->len > 1 ? event_of(layout, record) : 0;
	bool is_whole = read_record(record, &attrs[index], ret);

	ret->index = index;
	return is_whole;
}
