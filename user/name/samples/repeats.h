/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_SAMPLES_REPEATS_H
#define JITPROF_NAME_SAMPLES_REPEATS_H

#include "journal/format.h"
#include "profile/profile.h"

/*
 * A cache of named samples. Most samples repeat the thread and the addresses of an earlier
 * sample, and so have the same trace. Finding the trace here takes one lookup, which can be
 * prefetched, where naming takes one for each frame.
 */
struct repeats;

struct cached_sample {
	const struct jitprof_sample_record *sample; /* NULL in an empty slot */
	const struct trace *trace;
	u64 until; /* the names are valid from the sample's time until then */
	u32 repeats;
	struct used_addresses used;
	u16 hash;
};

/* Is called for each sample that has had repeats, when the sample leaves the cache. */
typedef void evict_fn(void *context, const struct cached_sample *cached);

struct repeats *repeats_create(size_t samples, evict_fn *on_evict,
			       void *context);
void repeats_destroy(struct repeats *repeats);

u64 repeats_hash(const struct jitprof_sample_record *sample);
/*
 * For speed, call these two in turn some samples before the search. The second returns the trace that
 * the search will probably find, or NULL.
 */
void repeats_expect(const struct repeats *repeats, u64 hash);
const struct trace *repeats_expect_soon(const struct repeats *repeats,
					u64 hash);

/*
 * Returns the cached sample that @sample repeats, and counts the repeat. Returns NULL if there is
 * none.
 */
const struct cached_sample *repeats_find(
	struct repeats *repeats, u64 hash,
	const struct jitprof_sample_record *sample);
/*
 * Returns a copy of @sample for repeats_add(), which lasts for as long as it is in the cache. May
 * empty the cache.
 */
const struct jitprof_sample_record *repeats_copy(
	struct repeats *repeats, const struct jitprof_sample_record *sample);
/* @cached.sample comes from repeats_copy(), or else lasts as long as the cache. */
void repeats_add(struct repeats *repeats, u64 hash,
		 struct cached_sample cached);

#endif /* JITPROF_NAME_SAMPLES_REPEATS_H */
