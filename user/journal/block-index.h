/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_JOURNAL_BLOCK_INDEX_H
#define JITPROF_JOURNAL_BLOCK_INDEX_H

#include <glib.h>

#include "journal/blocks.h"

/* Finds the blocks of a journal in format 2 that can be used, and repairs what damage it can. */

struct block_index {
	GBytes *file; /* a repaired copy, if there was damage */
	bool is_mapped; /* @file is a mapping of a file, whose pages can be given back */
	/* Pointers into @file. All blocks on which one of these depends are here too. */
	GPtrArray *records;
	GPtrArray *samples;
	const struct journal_block *appendix; /* or NULL */
	u64 samples_written; /* as far as the sound blocks tell */
	bool had_damage;
	bool ends_in_damage; /* so more samples may have been written */
	bool lacks_records; /* those from some time on, and so all later samples too */
};

/* Takes over @file, whose header may be damaged too. */
void block_index_init(struct block_index *index, GBytes *file);
/* Gives back the memory of a mapped file. Its pages are read again if they are needed. */
void block_index_shed(const struct block_index *index);
/* Accepts an index that is all zeros. */
void block_index_exit(struct block_index *index);

#endif
