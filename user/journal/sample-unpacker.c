// SPDX-License-Identifier: GPL-2.0-only

#include "base/pack.h"
#include "journal/blocks.h"
#include "journal/record.h"
#include "journal/sample-unpacker.h"

struct table_frame {
	u64 addr;
	u32 caller;
	u32 depth;
};

struct sample_unpacker {
	struct table_frame *frames; /* the first stands for the empty stack */
	u32 nr_frames;

	u64 fields[JOURNAL_FIELDS];
	u64 time;
	u32 leaf;
	struct cursor raw;
};

struct sample_unpacker *sample_unpacker_create(void)
{
	struct sample_unpacker unpacker = {
		g_new0(struct table_frame, JOURNAL_TABLE_MAX + 1),
	};

	return g_memdup2(&unpacker, sizeof(unpacker));
}

void sample_unpacker_destroy(struct sample_unpacker *unpacker)
{
	g_free(unpacker->frames);
	g_free(unpacker);
}

void sample_unpacker_restart(struct sample_unpacker *unpacker)
{
	*unpacker = (struct sample_unpacker){ unpacker->frames };
}

static bool unpack_fields(struct sample_unpacker *unpacker,
			  struct cursor *bytes)
{
	u64 *fields = unpacker->fields, value;
	u8 changed;

	if (!cursor_read(bytes, &changed, sizeof(changed)))
		return false;
	for (int i = 0; changed >> i; i++) {
		if (!(changed >> i & 1))
			continue;
		if (!unpack_number(bytes, &value))
			return false;
		fields[i] = i == JOURNAL_FIELD_RECORDS_BEFORE ?
				    fields[i] + value :
				    value;
	}
	return true;
}

static bool unpack_stack(struct sample_unpacker *unpacker, struct cursor *bytes)
{
	struct table_frame *frames = unpacker->frames;
	u64 last, added, step;

	if (!unpack_number(bytes, &last) || last > unpacker->nr_frames ||
	    !unpack_number(bytes, &added) ||
	    added > JITPROF_FRAMES_MAX - frames[last].depth ||
	    added > JOURNAL_TABLE_MAX - unpacker->nr_frames)
		return false;
	while (added--) {
		if (!unpack_signed(bytes, &step))
			return false;
		frames[++unpacker->nr_frames] =
			(struct table_frame){ frames[last].addr + step, last,
					      frames[last].depth + 1 };
		last = unpacker->nr_frames;
	}
	unpacker->leaf = last;
	return unpacker->fields[JOURNAL_FIELD_NR_KERNEL] <= frames[last].depth;
}

static bool unpack_raw(struct sample_unpacker *unpacker, struct cursor *bytes)
{
	u64 size;

	if (!(unpacker->fields[JOURNAL_FIELD_FLAGS] & JITPROF_SAMPLE_RAW))
		return true;
	if (!unpack_number(bytes, &size) || size > JITPROF_RAW_MAX)
		return false;
	unpacker->raw = (struct cursor){ cursor_take(bytes, size), size };
	return unpacker->raw.pos;
}

bool sample_unpack(struct sample_unpacker *unpacker, struct cursor *bytes)
{
	u64 step;

	if (!unpack_fields(unpacker, bytes) || !unpack_signed(bytes, &step))
		return false;
	unpacker->time += step;
	return unpack_stack(unpacker, bytes) && unpack_raw(unpacker, bytes);
}

u64 sample_unpacked_time(const struct sample_unpacker *unpacker)
{
	return unpacker->time;
}

u64 sample_unpacked_records_before(const struct sample_unpacker *unpacker)
{
	return unpacker->fields[JOURNAL_FIELD_RECORDS_BEFORE];
}

static void put_raw(struct jitprof_raw *raw, struct cursor data)
{
	memset(raw, 0, ALIGN8(sizeof(*raw) + data.left));
	raw->size = data.left;
	memcpy(raw->data, data.pos, data.left);
}

void sample_unpacked(const struct sample_unpacker *unpacker,
		     struct jitprof_sample_record *sample)
{
	const struct table_frame *frames = unpacker->frames;
	const u64 *fields = unpacker->fields;
	u64 *ip = sample->ips;

	*sample = (struct jitprof_sample_record){
		.record = { JITPROF_RECORD_SAMPLE, .time = unpacker->time },
		.pid = fields[JOURNAL_FIELD_PID],
		.tid = fields[JOURNAL_FIELD_TID],
		.cpu = fields[JOURNAL_FIELD_CPU],
		.tag = fields[JOURNAL_FIELD_TAG],
		.period = fields[JOURNAL_FIELD_PERIOD],
		.flags = fields[JOURNAL_FIELD_FLAGS],
		.nr_kernel = fields[JOURNAL_FIELD_NR_KERNEL],
		.nr_user = frames[unpacker->leaf].depth -
			   fields[JOURNAL_FIELD_NR_KERNEL],
	};
	/* The loop counts, so that the processor can go on to the next sample while it waits for callers. */
	for (u32 at = unpacker->leaf, left = frames[at].depth; left;
	     left--, at = frames[at].caller)
		*ip++ = frames[at].addr;
	if (sample->flags & JITPROF_SAMPLE_RAW)
		put_raw((void *)ip, unpacker->raw);
	sample->record.size = sample_size_without_stack(sample);
}
