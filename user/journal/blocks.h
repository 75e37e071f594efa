/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_JOURNAL_BLOCKS_H
#define JITPROF_JOURNAL_BLOCKS_H

#include "base/types.h"

/*
 * Format 2 of the journal: the header is followed by blocks, which hold the records of format.h in
 * compressed form. docs/journal.md describes the payloads.
 */

#define JOURNAL_BLOCK_MAGIC 0x6b6c626aU /* "jblk" in the file */

/* A reader skips the blocks of other kinds. */
enum journal_block_kind {
	/* Records as in format 1. All such payloads of a file form one Zstandard stream. */
	JOURNAL_BLOCK_RECORDS = 1,
	/* Packed samples that begin a new Zstandard stream and a new table of stacks */
	JOURNAL_BLOCK_CHECKPOINT,
	/* Packed samples that continue the last checkpoint's stream and table */
	JOURNAL_BLOCK_SAMPLES,
	JOURNAL_BLOCK_PARITY, /* a struct journal_parity */
	JOURNAL_BLOCK_PADDING,
	/*
	 * Records that were added after the last parity, as a Zstandard stream of their own. A copy of
	 * the block follows a page later, in place of parity.
	 */
	JOURNAL_BLOCK_APPENDIX,
};

struct journal_block {
	u32 magic;
	u32 checksum; /* the CRC-32 of all that follows this field, up to @size */
	u32 kind;
	u32 size; /* with this header and the zeros after the payload; a multiple of 8 */
	u32 payload_size;
	u32 unpacked_size; /* at most JOURNAL_EXPANSION_MAX times @size */
	u64 offset; /* of this block in the file */
	u64 records_before; /* how many the earlier blocks of records hold */
	u64 samples_before; /* how many the earlier blocks of samples hold */
	u32 count; /* of this block's records or samples */
	u32 tags; /* of its samples: bit N for tag N, and bit 31 for the higher tags too */
	u64 earliest; /* the times of its samples */
	u64 latest;
	u8 payload[];
};

/* The writer pads a block that compresses better, which bounds what a small file unpacks to. */
#define JOURNAL_EXPANSION_MAX 1024
/* The largest window of a Zstandard stream, as a power of two */
#define JOURNAL_WINDOW_LOG_MAX 23
/* The most frames in one table of stacks */
#define JOURNAL_TABLE_MAX (1U << 18)

/* A packed sample begins with a byte that has a bit for each field that differs from the last's. */
enum journal_sample_field {
	JOURNAL_FIELD_PID,
	JOURNAL_FIELD_TID,
	JOURNAL_FIELD_CPU,
	JOURNAL_FIELD_TAG,
	JOURNAL_FIELD_FLAGS,
	JOURNAL_FIELD_PERIOD,
	JOURNAL_FIELD_NR_KERNEL,
	JOURNAL_FIELD_RECORDS_BEFORE, /* the sample's place among the other records */
	JOURNAL_FIELDS,
};

#define JOURNAL_PAGE_SIZE 4096
#define JOURNAL_GROUP_PAGES 64

/*
 * Restores one page, or two neighbouring pages, of a group of the file's pages. The block lies at
 * least a page after its group, so that damage to one page's length cannot hit both.
 */
struct journal_parity {
	u64 start; /* a multiple of the size of a whole group */
	u64 size; /* less than a whole group's only at the end of the file */
	u32 checksums[JOURNAL_GROUP_PAGES]; /* the CRC-32 of each page */
	/* The exclusive or of the group's even pages, and that of its odd pages */
	u8 stripes[2 * JOURNAL_PAGE_SIZE];
};

#endif /* JITPROF_JOURNAL_BLOCKS_H */
