/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SYMBOLS_SIEVE_H
#define JITPROF_SYMBOLS_SIEVE_H

#include <glib.h>

#include "base/types.h"

/*
 * Picks out the few symbols of a large table that decide the names of some known offsets. A symbol
 * is cut where the next begins, so those are the symbols that begin nearest to each side of an
 * offset, with their aliases. Note the starts of all symbols first, and then ask about each.
 */
struct sieve {
	GArray *gaps; /* between the offsets, in order */
	guint last; /* the gap that was found last, which is likely to be wanted again */
};

/* @offsets are sorted numbers of 64 bits. @extra is one more offset, from any place. */
void sieve_init(struct sieve *sieve, const GArray *offsets, u64 extra);
void sieve_exit(struct sieve *sieve);

/* Returns false if it is clear already that the sieve will not keep @start. */
bool sieve_note(struct sieve *sieve, u64 start);
bool sieve_keeps(struct sieve *sieve, u64 start);

#endif
