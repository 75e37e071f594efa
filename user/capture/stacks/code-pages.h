/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_STACKS_CODE_PAGES_H
#define JITPROF_CAPTURE_STACKS_CODE_PAGES_H

#include "base/types.h"

/*
 * Reads code from processes, and keeps the pages for one batch of samples. All samples of a batch
 * are older than the first reading, so a later reading would be no nearer to the truth.
 */

#define CODE_PAGE_SIZE 4096
#define CODE_PAGES 256

struct code_pages {
	u64 batch; /* the caller sets this, to 1 or more */
	struct code_page {
		u64 batch;
		u64 addr;
		u32 pid;
		bool is_readable;
	} pages[CODE_PAGES];
	u8 bytes[CODE_PAGES][CODE_PAGE_SIZE];
};

/* Returns how many bytes were read, which is less than @size where readable memory ends. */
size_t code_pages_read(struct code_pages *cache, u32 pid, u64 addr, void *ret,
		       size_t size);

#endif
