/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_JOURNAL_PARITY_H
#define JITPROF_JOURNAL_PARITY_H

#include "journal/blocks.h"

/* Computes the parity of a group of a journal's pages, and restores damaged pages from it. */

#define PARITY_GROUP_SIZE ((u64)JOURNAL_GROUP_PAGES * JOURNAL_PAGE_SIZE)

/* Adds the group's next bytes to @parity. Returns how many of them the group had room for. */
size_t parity_add(struct journal_parity *parity, const u8 *bytes, size_t size);
/* Restores what it can of the group's pages among the @size bytes of @file. Returns whether it restored any. */
bool parity_repair(const struct journal_parity *parity, u8 *file, size_t size);

#endif
