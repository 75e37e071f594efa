// SPDX-License-Identifier: GPL-2.0-only

#include <glib.h>
#include <zlib.h>

#include "journal/parity.h"

static void toggle(u8 *restrict to, const u8 *restrict from, size_t size)
{
	size_t at = 0;

	for (u64 word, other; size - at >= sizeof(word); at += sizeof(word)) {
		memcpy(&word, to + at, sizeof(word));
		memcpy(&other, from + at, sizeof(other));
		word ^= other;
		memcpy(to + at, &word, sizeof(word));
	}
	for (; at < size; at++)
		to[at] ^= from[at];
}

size_t parity_add(struct journal_parity *parity, const u8 *bytes, size_t size)
{
	size_t done = 0;

	while (done < size && parity->size < PARITY_GROUP_SIZE) {
		u32 *checksum =
			&parity->checksums[parity->size / JOURNAL_PAGE_SIZE];
		size_t part = MIN(size - done,
				  JOURNAL_PAGE_SIZE -
					  parity->size % JOURNAL_PAGE_SIZE);

		*checksum = crc32_z(*checksum, bytes + done, part);
		toggle(parity->stripes + parity->size % sizeof(parity->stripes),
		       bytes + done, part);
		parity->size += part;
		done += part;
	}
	return done;
}

static size_t size_of_page(const struct journal_parity *parity, size_t page)
{
	return MIN(parity->size - page * JOURNAL_PAGE_SIZE, JOURNAL_PAGE_SIZE);
}

static bool is_right(const struct journal_parity *parity, size_t page,
		     const u8 *bytes)
{
	return crc32_z(0, bytes, size_of_page(parity, page)) ==
	       parity->checksums[page];
}

/* With all sound pages taken out of a stripe, what remains is the damaged page, if that is the only one. */
static bool repair_stripe(const struct journal_parity *parity, u8 *group,
			  size_t first)
{
	u8 rest[JOURNAL_PAGE_SIZE];
	size_t damaged = SIZE_MAX;

	memcpy(rest, parity->stripes + first * JOURNAL_PAGE_SIZE, sizeof(rest));
	for (size_t page = first; page * JOURNAL_PAGE_SIZE < parity->size;
	     page += 2) {
		const u8 *bytes = group + page * JOURNAL_PAGE_SIZE;

		if (is_right(parity, page, bytes))
			toggle(rest, bytes, size_of_page(parity, page));
		else
			damaged = page;
	}
	if (damaged == SIZE_MAX || !is_right(parity, damaged, rest))
		return false;
	memcpy(group + damaged * JOURNAL_PAGE_SIZE, rest,
	       size_of_page(parity, damaged));
	return true;
}

bool parity_repair(const struct journal_parity *parity, u8 *file, size_t size)
{
	bool repaired;

	if (parity->start > size ||
	    parity->size > MIN(size - parity->start, PARITY_GROUP_SIZE))
		return false;
	repaired = repair_stripe(parity, file + parity->start, 0);
	return repair_stripe(parity, file + parity->start, 1) || repaired;
}
