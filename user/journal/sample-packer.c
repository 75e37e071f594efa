// SPDX-License-Identifier: GPL-2.0-only

#include "base/pack.h"
#include "base/search.h"
#include "journal/blocks.h"
#include "journal/record.h"
#include "journal/sample-packer.h"

#define FIRST_BITS 10

/* A frame of the table. Frames count from 1, and the outermost have the caller 0. */
struct slot {
	u64 addr;
	u32 caller;
	u32 number; /* 0 in an empty slot */
};

struct sample_packer {
	/* A hash table with open addressing, which is at most half full */
	struct slot *slots;
	int bits;
	u32 nr_frames;

	/* The last sample. Its frames, outermost first, spare the next sample most lookups. */
	u64 fields[JOURNAL_FIELDS];
	u64 time;
	u32 depth;
	struct slot path[JITPROF_FRAMES_MAX];
};

struct sample_packer *sample_packer_create(void)
{
	struct sample_packer *packer = g_new0(struct sample_packer, 1);

	packer->bits = FIRST_BITS;
	packer->slots = g_new0(struct slot, 1U << FIRST_BITS);
	return packer;
}

void sample_packer_destroy(struct sample_packer *packer)
{
	g_free(packer->slots);
	g_free(packer);
}

bool sample_packer_has_room(const struct sample_packer *packer)
{
	return packer->nr_frames + JITPROF_FRAMES_MAX <= JOURNAL_TABLE_MAX;
}

/* Returns the frame's slot, or the empty slot in which the frame belongs. */
static struct slot *find_slot(const struct sample_packer *packer, u64 addr,
			      u32 caller)
{
	size_t at = hash_bits(addr + (u64)caller * G_MAXUINT32, packer->bits);

	for (;; at = (at + 1) & ((1U << packer->bits) - 1)) {
		struct slot *slot = &packer->slots[at];

		if (!slot->number ||
		    (slot->addr == addr && slot->caller == caller))
			return slot;
	}
}

static void grow(struct sample_packer *packer)
{
	g_autofree struct slot *old = packer->slots;
	size_t count = 1U << packer->bits++;

	packer->slots = g_new0(struct slot, 2 * count);
	for (const struct slot *slot = old; slot < old + count; slot++) {
		if (slot->number)
			*find_slot(packer, slot->addr, slot->caller) = *slot;
	}
}

static void pack_fields(struct sample_packer *packer,
			const u64 fields[JOURNAL_FIELDS], GString *out)
{
	u8 changed = 0;

	for (int i = 0; i < JOURNAL_FIELDS; i++)
		changed |= (fields[i] != packer->fields[i]) << i;
	g_string_append_c(out, (char)changed);
	for (int i = 0; changed >> i; i++) {
		if (changed >> i & 1)
			pack_number(out, i == JOURNAL_FIELD_RECORDS_BEFORE ?
						 fields[i] - packer->fields[i] :
						 fields[i]);
		packer->fields[i] = fields[i];
	}
}

static void pack_stack(struct sample_packer *packer, const u64 *ips, u32 depth,
		       GString *out)
{
	struct slot *path = packer->path, last = { 0 };
	u32 level = 0;

	while (2 * (packer->nr_frames + depth) > 1U << packer->bits)
		grow(packer);
	while (level < MIN(depth, packer->depth) &&
	       path[level].addr == ips[depth - 1 - level])
		last = path[level++];
	for (; level < depth; level++) {
		path[level] =
			*find_slot(packer, ips[depth - 1 - level], last.number);
		if (!path[level].number)
			break;
		last = path[level];
	}

	pack_number(out, last.number);
	pack_number(out, depth - level);
	for (; level < depth; level++) {
		u64 addr = ips[depth - 1 - level];

		pack_signed(out, (s64)(addr - last.addr));
		last = (struct slot){ addr, last.number, ++packer->nr_frames };
		*find_slot(packer, addr, last.caller) = last;
		path[level] = last;
	}
	packer->depth = depth;
}

void sample_pack(struct sample_packer *packer,
		 const struct jitprof_sample_record *sample, u64 records_before,
		 GString *out)
{
	const struct jitprof_raw *raw = sample_raw(sample);
	const u64 fields[JOURNAL_FIELDS] = {
		[JOURNAL_FIELD_PID] = sample->pid,
		[JOURNAL_FIELD_TID] = sample->tid,
		[JOURNAL_FIELD_CPU] = sample->cpu,
		[JOURNAL_FIELD_TAG] = sample->tag,
		[JOURNAL_FIELD_FLAGS] = sample->flags,
		[JOURNAL_FIELD_PERIOD] = sample->period,
		[JOURNAL_FIELD_NR_KERNEL] = sample->nr_kernel,
		[JOURNAL_FIELD_RECORDS_BEFORE] = records_before,
	};

	pack_fields(packer, fields, out);
	pack_signed(out, (s64)(sample->record.time - packer->time));
	packer->time = sample->record.time;
	pack_stack(packer, sample->ips, sample->nr_kernel + sample->nr_user,
		   out);
	if (!raw)
		return;
	pack_number(out, raw->size);
	g_string_append_len(out, (const char *)raw->data, raw->size);
}
