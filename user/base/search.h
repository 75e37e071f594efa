/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_BASE_SEARCH_H
#define JITPROF_BASE_SEARCH_H

#include <stddef.h>

#include "base/types.h"

/* Helpers for comparing, binary search and hashing. */

#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/*
 * How many of @count sorted keys are at most @limit, where @key is an
 * expression in @index. bsearch() cannot tell where a missing key would be.
 */
#define COUNT_UP_TO(count, index, key, limit)              \
	({                                                 \
		size_t low_ = 0, high_ = (count);          \
		while (low_ < high_) {                     \
			size_t index = (low_ + high_) / 2; \
			if ((key) <= (limit))              \
				low_ = (index) + 1;        \
			else                               \
				high_ = (index);           \
		}                                          \
		low_;                                      \
	})

/*
 * Turns a number into a key for a GLib hash table. GLib hashes only a pointer's low half, so
 * the bits are mixed, in a way that keeps different numbers different.
 */
static inline void *hash_key(u64 number)
{
	return (void *)__builtin_bswap64(number * 0x9e3779b97f4a7c15ULL);
}

/* Returns the slot for @number in a cache that has 2 to the power of @bits slots. */
static inline size_t hash_bits(u64 number, int bits)
{
	return number * 0x9e3779b97f4a7c15ULL >> (64 - bits);
}

#endif /* JITPROF_BASE_SEARCH_H */
