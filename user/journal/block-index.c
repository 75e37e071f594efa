// SPDX-License-Identifier: GPL-2.0-only

#include <sys/mman.h>

#include "journal/block-index.h"
#include "journal/block-writer.h"
#include "journal/parity.h"

/* A repair can restore the parity that another needs. */
#define REPAIR_ROUNDS 4

struct scan {
	const u8 *file;
	size_t size;
	GPtrArray *sound; /* the blocks whose checksums are right */
	size_t wasted; /* on the checksums of other blocks */
	bool has_gap; /* between sound blocks */
	bool has_bad_end;
};

/* Returns NULL unless a block's header is at @offset. The file may end before that block does. */
static const struct journal_block *header_at(const struct scan *scan,
					     size_t offset)
{
	const struct journal_block *block = (const void *)(scan->file + offset);

	if (scan->size - offset < sizeof(*block) ||
	    block->magic != JOURNAL_BLOCK_MAGIC || block->offset != offset ||
	    block->size % 8 ||
	    block->size < sizeof(*block) + block->payload_size ||
	    block->unpacked_size > (u64)block->size * JOURNAL_EXPANSION_MAX ||
	    block->count > block->unpacked_size)
		return NULL;
	return block;
}

static bool is_sound(struct scan *scan, const struct journal_block *block)
{
	if (!block || block->size > scan->size - block->offset)
		return false;
	if (block->checksum == block_checksum(block))
		return true;
	scan->wasted += block->size;
	return false;
}

/* A writer that is killed, or whose disk is full, leaves the start of a block. */
static bool is_torn(const struct scan *scan, size_t offset)
{
	const struct journal_block *block = header_at(scan, offset);

	return scan->size - offset < sizeof(*block) ||
	       (block && block->size > scan->size - offset);
}

/* A made-up file could have a large false block at every offset, so the effort has a limit. */
static struct scan scan_file(GBytes *file)
{
	struct scan scan = { .sound = g_ptr_array_new() };
	size_t offset = sizeof(struct journal_header), end = offset;

	scan.file = g_bytes_get_data(file, &scan.size);
	while (offset < scan.size && scan.wasted <= 2 * scan.size) {
		const struct journal_block *block = header_at(&scan, offset);

		if (!is_sound(&scan, block)) {
			offset += 8;
			continue;
		}
		g_ptr_array_add(scan.sound, (void *)block);
		scan.has_gap |= offset != end;
		offset += block->size;
		end = offset;
	}
	scan.has_bad_end = end < scan.size && !is_torn(&scan, end);
	return scan;
}

static bool has_sound_header(const struct scan *scan)
{
	const struct journal_header header = { JOURNAL_MAGIC,
					       JOURNAL_VERSION_BLOCKS };

	return scan->size >= sizeof(header) &&
	       !memcmp(scan->file, &header, sizeof(header));
}

static bool shows_damage(const struct scan *scan)
{
	return scan->has_gap || scan->has_bad_end || !has_sound_header(scan);
}

/* Returns NULL if no page could be restored. */
static GBytes *repair(const struct scan *scan)
{
	g_autofree u8 *copy = g_memdup2(scan->file, scan->size);
	bool repaired = false;

	for (guint i = 0; i < scan->sound->len; i++) {
		const struct journal_block *block = scan->sound->pdata[i];

		if (block->kind == JOURNAL_BLOCK_PARITY &&
		    block->payload_size >= sizeof(struct journal_parity))
			repaired |= parity_repair((const void *)block->payload,
						  copy, scan->size);
	}
	return repaired ? g_bytes_new_take(g_steal_pointer(&copy), scan->size) :
			  NULL;
}

/*
 * A missing record may have said that code was replaced, so no later sample could be trusted. Missing
 * samples cost only the rest of their checkpoint.
 */
static void choose_blocks(struct block_index *index, const GPtrArray *sound)
{
	bool has_table = false;
	u64 nr_records = 0;

	for (guint i = 0; i < sound->len; i++) {
		struct journal_block *block = sound->pdata[i];
		bool has_samples = block->kind == JOURNAL_BLOCK_CHECKPOINT ||
				   block->kind == JOURNAL_BLOCK_SAMPLES;

		index->lacks_records |= block->records_before != nr_records;
		has_table &= block->samples_before == index->samples_written;
		has_table |= block->kind == JOURNAL_BLOCK_CHECKPOINT;
		index->samples_written =
			block->samples_before + has_samples * block->count;

		if (index->lacks_records)
			continue;
		if (block->kind == JOURNAL_BLOCK_RECORDS) {
			g_ptr_array_add(index->records, block);
			nr_records += block->count;
		} else if (has_samples && has_table) {
			g_ptr_array_add(index->samples, block);
		} else if (block->kind == JOURNAL_BLOCK_APPENDIX) {
			index->appendix = block;
		}
	}
}

void block_index_init(struct block_index *index, GBytes *file)
{
	struct scan scan = scan_file(file);

	*index = (struct block_index){ file, .records = g_ptr_array_new(),
				       .samples = g_ptr_array_new(),
				       .had_damage = shows_damage(&scan) };
	for (int i = 0;
	     i < REPAIR_ROUNDS && shows_damage(&scan) && scan.sound->len; i++) {
		GBytes *repaired = repair(&scan);

		if (!repaired)
			break;
		g_bytes_unref(index->file);
		g_ptr_array_unref(scan.sound);
		index->file = repaired;
		scan = scan_file(repaired);
	}
	index->ends_in_damage = scan.has_bad_end;
	choose_blocks(index, scan.sound);
	g_ptr_array_unref(scan.sound);
}

void block_index_shed(const struct block_index *index)
{
	if (index->is_mapped)
		madvise((void *)g_bytes_get_data(index->file, NULL),
			g_bytes_get_size(index->file), MADV_DONTNEED);
}

void block_index_exit(struct block_index *index)
{
	if (!index->file)
		return;
	g_ptr_array_unref(index->samples);
	g_ptr_array_unref(index->records);
	g_bytes_unref(index->file);
}
