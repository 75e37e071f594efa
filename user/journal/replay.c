// SPDX-License-Identifier: GPL-2.0-only

#include "base/error.h"
#include "base/pages.h"
#include "journal/decompress.h"
#include "journal/record.h"
#include "journal/replay.h"
#include "journal/sample-unpacker.h"

struct replay {
	const struct journal *journal;
	u64 from;
	u64 until;
	replay_fn *take; /* gets every record; or NULL */
	replay_batch_fn *take_batch; /* gets only samples; or NULL */
	void *context;

	const struct jitprof_sample_record *batch[REPLAY_BATCH];
	u32 batched;
	u8 *unpacked; /* has room for a batch */
	size_t unpacked_size;

	/* The next of the records that are not packed, and how many came before that one */
	const u8 *next;
	u64 position;
	struct sample_unpacker *unpacker;
	ZSTD_DCtx *decompressor;
};

static bool is_wanted(const struct replay *replay, u64 time)
{
	return replay->take || (time >= replay->from && time < replay->until);
}

static void end_batch(struct replay *replay)
{
	if (replay->batched)
		replay->take_batch(replay->context, replay->batch,
				   replay->batched);
	replay->batched = 0;
	replay->unpacked_size = 0;
}

static void give(struct replay *replay, const void *record)
{
	if (replay->take)
		replay->take(replay->context, record);
	else
		replay->batch[replay->batched++] = record;
	if (replay->take || replay->batched == REPLAY_BATCH)
		end_batch(replay);
}

static void give_unpacked(struct replay *replay)
{
	struct jitprof_sample_record *sample =
		(void *)(replay->unpacked + replay->unpacked_size);

	sample_unpacked(replay->unpacker, sample);
	replay->unpacked_size += sample->record.size;
	give(replay, sample);
}

/* Returns whether the journal has so many records. */
static bool replay_up_to(struct replay *replay, u64 position)
{
	for (;
	     replay->position < position && replay->next < replay->journal->end;
	     replay->position++) {
		const struct jitprof_record *record =
			(const void *)replay->next;

		pages_look_ahead(record);
		replay->next += record->size;
		if (record->type == JITPROF_RECORD_SAMPLE ?
			    is_wanted(replay, record->time) :
			    !!replay->take)
			give(replay, record);
	}
	return replay->position >= position;
}

static bool replay_block(struct replay *replay,
			 const struct journal_block *block)
{
	struct sample_unpacker *unpacker = replay->unpacker;
	g_autofree u8 *bytes = g_malloc(block->unpacked_size);
	struct cursor rest = { bytes, block->unpacked_size };

	if (block->kind == JOURNAL_BLOCK_CHECKPOINT) {
		sample_unpacker_restart(unpacker);
		ZSTD_DCtx_reset(replay->decompressor, ZSTD_reset_session_only);
	}
	if (!block_decompress(replay->decompressor, block, bytes))
		return false;
	for (u32 i = 0; i < block->count; i++) {
		u64 time;

		if (!sample_unpack(unpacker, &rest) ||
		    !replay_up_to(replay,
				  sample_unpacked_records_before(unpacker)))
			return false;
		time = sample_unpacked_time(unpacker);
		if (time < block->earliest || time > block->latest)
			return false;
		if (is_wanted(replay, time))
			give_unpacked(replay);
	}
	return true;
}

/* A block needs the earlier ones of its checkpoint, so those are unpacked with it. */
static bool replay_blocks(struct replay *replay, const GPtrArray *blocks)
{
	guint next = 0;

	for (guint i = 0; i < blocks->len; i++) {
		const struct journal_block *block = blocks->pdata[i];

		if (block->kind == JOURNAL_BLOCK_CHECKPOINT)
			next = i;
		if (!replay->take && (block->latest < replay->from ||
				      block->earliest >= replay->until))
			continue;
		while (next <= i) {
			if (!replay_block(replay, blocks->pdata[next++]))
				return false;
		}
	}
	return true;
}

/* @record does not last until the end of the batch, so it is copied. */
static void take_outside(void *context, struct jitprof_record *record)
{
	struct replay *replay = context;
	u8 *copy = replay->unpacked + replay->unpacked_size;

	if (!is_wanted(replay, record->time))
		return;
	g_assert(record->size <= SAMPLE_SIZE_MAX);
	replay->unpacked_size += record->size;
	give(replay, memcpy(copy, record, record->size));
}

static bool run(struct replay replay)
{
	const GPtrArray *blocks = replay.journal->blocks.samples;
	bool is_whole = true;

	replay.next = (const u8 *)replay.journal->start;
	replay.unpacked = g_malloc(REPLAY_BATCH * SAMPLE_SIZE_MAX);
	if (blocks) {
		replay.unpacker = sample_unpacker_create();
		replay.decompressor = decompressor_create();
		is_whole = replay_blocks(&replay, blocks);
		ZSTD_freeDCtx(replay.decompressor);
		sample_unpacker_destroy(replay.unpacker);
		block_index_shed(&replay.journal->blocks);
	}
	replay_up_to(&replay, UINT64_MAX);
	if (replay.journal->outside)
		replay.journal->outside->replay(replay.journal->outside,
						take_outside, &replay);
	end_batch(&replay);
	g_free(replay.unpacked);
	return is_whole;
}

bool journal_replay(const struct journal *journal, replay_fn *take,
		    void *context)
{
	return run(
		(struct replay){ journal, .take = take, .context = context });
}

bool journal_replay_samples(const struct journal *journal, u64 from, u64 until,
			    replay_batch_fn *take, void *context)
{
	return run((struct replay){ journal, from, until, .take_batch = take,
				    .context = context });
}

struct rewriting {
	const GPtrArray *others;
	GHashTable *
		ranks; /* for each of @others, how many lie up to and with that one */
	guint written;
	struct journal_writer *to;
	GHashTable *substitutes;
};

static void write_others(struct rewriting *rewriting, guint count)
{
	while (rewriting->written < count) {
		const void *record =
			rewriting->others->pdata[rewriting->written++];

		if (rewriting->substitutes)
			record =
				g_hash_table_lookup(rewriting->substitutes, record) ?:
					record;
		journal_append(rewriting->to, record);
	}
}

static void rewrite(void *context, const struct jitprof_record *record)
{
	struct rewriting *rewriting = context;

	if (record->type == JITPROF_RECORD_SAMPLE)
		journal_append(rewriting->to, record);
	else
		write_others(rewriting, GPOINTER_TO_UINT(g_hash_table_lookup(
						rewriting->ranks, record)));
}

int journal_rewrite(const struct journal *journal, const GPtrArray *others,
		    GHashTable *substitutes, struct journal_writer *to)
{
	g_autoptr(GHashTable) ranks = g_hash_table_new(NULL, NULL);
	struct rewriting rewriting = { others, ranks, 0, to, substitutes };

	for (guint i = 0; i < others->len; i++)
		g_hash_table_insert(ranks, others->pdata[i],
				    GUINT_TO_POINTER(i + 1));
	write_others(&rewriting, 1);
	if (!journal_replay(journal, rewrite, &rewriting))
		return fail("the journal is damaged; copy the recording again");
	write_others(&rewriting, others->len);
	return 0;
}
