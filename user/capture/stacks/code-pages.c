// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>
#include <string.h>
#include <sys/uio.h>

#include "capture/stacks/code-pages.h"

/* Returns NULL if the page at @addr cannot be read. */
static const u8 *page_at(struct code_pages *cache, u32 pid, u64 addr)
{
	size_t slot = (addr / CODE_PAGE_SIZE + pid) % CODE_PAGES;
	struct code_page *page = &cache->pages[slot];
	struct iovec ours = { cache->bytes[slot], CODE_PAGE_SIZE };
	struct iovec theirs = { GSIZE_TO_POINTER(addr), CODE_PAGE_SIZE };

	if (page->batch != cache->batch || page->addr != addr ||
	    page->pid != pid)
		*page = (struct code_page){
			cache->batch, addr, pid,
			process_vm_readv((pid_t)pid, &ours, 1, &theirs, 1, 0) ==
				CODE_PAGE_SIZE
		};
	return page->is_readable ? cache->bytes[slot] : NULL;
}

size_t code_pages_read(struct code_pages *cache, u32 pid, u64 addr, void *ret,
		       size_t size)
{
	size_t done = 0;

	while (done < size) {
		size_t offset = (addr + done) % CODE_PAGE_SIZE;
		size_t part = MIN(size - done, CODE_PAGE_SIZE - offset);
		const u8 *page = page_at(cache, pid, addr + done - offset);

		if (!page)
			break;
		memcpy((u8 *)ret + done, page + offset, part);
		done += part;
	}
	return done;
}
