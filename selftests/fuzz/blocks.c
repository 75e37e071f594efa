// SPDX-License-Identifier: GPL-2.0-only
/*
 * Format 2 of the journal. Checksums and compression would turn away nearly every changed input, so
 * the input is a run of blocks whose payloads are not compressed, and is sealed here. A block of an
 * unknown kind then overwrites a part of the file.
 */

#include <zstd.h>

#include "base/cursor.h"
#include "base/error.h"
#include "journal/block-writer.h"
#include "lib/harness.h"

/* The input has these in place of each block's header. */
struct plan {
	u8 kind;
	u8 skipped_records; /* these two make earlier blocks seem missing */
	u8 skipped_samples;
	u8 slack;
	u16 count;
	u16 size;
};

struct sealing {
	GString *file;
	u64 records;
	u64 samples;
};

static void seal(struct sealing *sealing, struct plan plan, const u8 *bytes)
{
	size_t room = ZSTD_compressBound(plan.size);
	struct journal_block *block = g_malloc0(sizeof(*block) + ALIGN8(room));
	size_t size = plan.size;

	if (plan.kind == JOURNAL_BLOCK_PARITY)
		memcpy(block->payload, bytes, size);
	else
		size = ZSTD_compress(block->payload, room, bytes, size, 1);
	sealing->records += plan.skipped_records;
	sealing->samples += plan.skipped_samples;
	*block = (struct journal_block){
		.magic = JOURNAL_BLOCK_MAGIC,
		.kind = plan.kind,
		.size = sizeof(*block) + ALIGN8(size),
		.payload_size = size,
		.unpacked_size = plan.size + plan.slack,
		.offset = sealing->file->len,
		.records_before = sealing->records,
		.samples_before = sealing->samples,
		.count = plan.count,
		.tags = 1,
		.latest = INT64_MAX,
	};
	block->checksum = block_checksum(block);
	g_string_append_len(sealing->file, (char *)block, block->size);
	g_free(block);
	if (plan.kind == JOURNAL_BLOCK_RECORDS)
		sealing->records += plan.count;
	else if (plan.kind < JOURNAL_BLOCK_PARITY)
		sealing->samples += plan.count;
}

static void overwrite(GString *file, size_t at, const u8 *bytes, size_t size)
{
	if (at < file->len)
		memcpy(file->str + at, bytes, MIN(size, file->len - at));
}

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	struct journal_header header = { JOURNAL_MAGIC,
					 JOURNAL_VERSION_BLOCKS };
	struct sealing sealing = { g_string_new_len((char *)&header,
						    sizeof(header)) };
	struct cursor rest = { data, size };
	struct journal journal;
	struct plan plan;
	const u8 *bytes;

	while (cursor_read(&rest, &plan, sizeof(plan)) &&
	       (bytes = cursor_take(&rest, plan.size))) {
		if (plan.kind <= JOURNAL_BLOCK_PADDING)
			seal(&sealing, plan, bytes);
		else
			overwrite(sealing.file, plan.count, bytes, plan.size);
	}
	if (!journal_open_bytes(&journal, g_string_free_to_bytes(sealing.file),
				"input"))
		show_journal(journal, size);
	g_free(failure_take());
	return 0;
}
