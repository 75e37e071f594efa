// SPDX-License-Identifier: GPL-2.0-only

#include "base/pages.h"
#include "base/search.h"
#include "name/samples/repeats.h"

#define BITS_MAX 17
#define WAYS 2
/* The copies can be freed only all at once, which happens when they take this many bytes. */
#define COPIES_MAX (64U << 20)

struct repeats {
	struct cached_sample (*sets)[WAYS];
	int bits;
	evict_fn *on_evict;
	void *context;
	struct arena copies;
	size_t copies_size;
};

struct repeats *repeats_create(size_t samples, evict_fn *on_evict,
			       void *context)
{
	struct repeats repeats = { NULL, MIN(g_bit_storage(samples), BITS_MAX),
				   on_evict, context };

	repeats.sets = pages_alloc_table(sizeof(*repeats.sets) << repeats.bits);
	return g_memdup2(&repeats, sizeof(repeats));
}

static void evict(const struct repeats *repeats,
		  const struct cached_sample *cached)
{
	if (cached->repeats)
		repeats->on_evict(repeats->context, cached);
}

static void evict_all(struct repeats *repeats)
{
	for (size_t i = 0; i < (size_t)WAYS << repeats->bits; i++) {
		struct cached_sample *cached =
			&repeats->sets[i / WAYS][i % WAYS];

		evict(repeats, cached);
		*cached = (struct cached_sample){ 0 };
	}
	arena_exit(&repeats->copies);
	repeats->copies_size = 0;
}

void repeats_destroy(struct repeats *repeats)
{
	evict_all(repeats);
	g_aligned_free(repeats->sets);
	g_free(repeats);
}

static size_t frames_of(const struct jitprof_sample_record *sample)
{
	return sample->nr_kernel + sample->nr_user;
}

u64 repeats_hash(const struct jitprof_sample_record *sample)
{
	u64 hash = sample->tid + ((u64)sample->tag << 32);

	for (size_t i = 0; i < frames_of(sample); i++)
		hash = (hash << 11 | hash >> 53) + sample->ips[i];
	return (uintptr_t)hash_key(hash);
}

static struct cached_sample *set_of(const struct repeats *repeats, u64 hash)
{
	return repeats->sets[hash_bits(hash, repeats->bits)];
}

void repeats_expect(const struct repeats *repeats, u64 hash)
{
	__builtin_prefetch(set_of(repeats, hash));
}

const struct trace *repeats_expect_soon(const struct repeats *repeats, u64 hash)
{
	const struct cached_sample *set = set_of(repeats, hash);
	const struct cached_sample *cached = &set[set->hash != (u16)hash];

	__builtin_prefetch(cached->trace);
	for (size_t at = 0; at < 4 * CACHE_LINE; at += CACHE_LINE)
		__builtin_prefetch(
			(const void *)((uintptr_t)cached->sample + at));
	return cached->trace;
}

static bool is_repeated_by(const struct cached_sample *cached,
			   const struct jitprof_sample_record *sample)
{
	const struct jitprof_sample_record *its = cached->sample;

	return sample->record.time < cached->until &&
	       sample->record.time >= its->record.time &&
	       sample->pid == its->pid && sample->tid == its->tid &&
	       sample->tag == its->tag && sample->flags == its->flags &&
	       sample->nr_kernel == its->nr_kernel &&
	       sample->nr_user == its->nr_user &&
	       !memcmp(sample->ips, its->ips,
		       frames_of(sample) * sizeof(*sample->ips));
}

const struct cached_sample *repeats_find(
	struct repeats *repeats, u64 hash,
	const struct jitprof_sample_record *sample)
{
	struct cached_sample *set = set_of(repeats, hash);

	for (struct cached_sample *cached = set; cached < set + WAYS;
	     cached++) {
		if (cached->hash == (u16)hash &&
		    is_repeated_by(cached, sample)) {
			cached->repeats++;
			return cached;
		}
	}
	return NULL;
}

const struct jitprof_sample_record *repeats_copy(
	struct repeats *repeats, const struct jitprof_sample_record *sample)
{
	if (repeats->copies_size >= COPIES_MAX)
		evict_all(repeats);
	repeats->copies_size += sample->record.size;
	return arena_copy(&repeats->copies, sample, sample->record.size);
}

/* A sample that was never repeated is evicted first. */
void repeats_add(struct repeats *repeats, u64 hash, struct cached_sample cached)
{
	struct cached_sample *set = set_of(repeats, hash);

	if (set[0].repeats || !set[1].repeats) {
		evict(repeats, &set[1]);
		set[1] = set[0];
	} else {
		evict(repeats, &set[0]);
	}
	cached.hash = hash;
	set[0] = cached;
}
