// SPDX-License-Identifier: GPL-2.0-only

#include "base/pages.h"
#include "base/search.h"
#include "name/samples/repeats.h"

#define BITS_MAX 17
#define WAYS 2

struct repeats {
	struct model (*sets)[WAYS];
	int bits;
	model_fn *settle;
	void *context;
};

struct repeats *repeats_create(size_t samples, model_fn *settle, void *context)
{
	struct repeats repeats = { NULL, MIN(g_bit_storage(samples), BITS_MAX),
				   settle, context };

	repeats.sets = pages_alloc_table(sizeof(*repeats.sets) << repeats.bits);
	return g_memdup2(&repeats, sizeof(repeats));
}

static void forget(const struct repeats *repeats, const struct model *model)
{
	if (model->repeats)
		repeats->settle(repeats->context, model);
}

void repeats_destroy(struct repeats *repeats)
{
	for (size_t i = 0; i < (size_t)WAYS << repeats->bits; i++)
		forget(repeats, &repeats->sets[i / WAYS][i % WAYS]);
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

static struct model *set_of(const struct repeats *repeats, u64 hash)
{
	return repeats->sets[hash_bits(hash, repeats->bits)];
}

void repeats_expect(const struct repeats *repeats, u64 hash)
{
	__builtin_prefetch(set_of(repeats, hash));
}

void repeats_expect_soon(const struct repeats *repeats, u64 hash)
{
	const struct model *set = set_of(repeats, hash);
	const struct model *model = &set[set->hash != (u16)hash];

	__builtin_prefetch(model->trace);
	for (size_t at = 0; at < 4 * CACHE_LINE; at += CACHE_LINE)
		__builtin_prefetch(
			(const void *)((uintptr_t)model->sample + at));
}

static bool is_model_of(const struct model *model,
			const struct jitprof_sample_record *sample)
{
	const struct jitprof_sample_record *its = model->sample;

	return sample->record.time < model->until &&
	       sample->record.time >= its->record.time &&
	       sample->pid == its->pid && sample->tid == its->tid &&
	       sample->tag == its->tag && sample->flags == its->flags &&
	       sample->nr_kernel == its->nr_kernel &&
	       sample->nr_user == its->nr_user &&
	       !memcmp(sample->ips, its->ips,
		       frames_of(sample) * sizeof(*sample->ips));
}

const struct model *repeats_find(struct repeats *repeats, u64 hash,
				 const struct jitprof_sample_record *sample)
{
	struct model *set = set_of(repeats, hash);

	for (struct model *model = set; model < set + WAYS; model++) {
		if (model->hash == (u16)hash && is_model_of(model, sample)) {
			model->repeats++;
			return model;
		}
	}
	return NULL;
}

/* One that was never repeated gives way first. */
void repeats_add(struct repeats *repeats, u64 hash, struct model model)
{
	struct model *set = set_of(repeats, hash);

	if (set[0].repeats || !set[1].repeats) {
		forget(repeats, &set[1]);
		set[1] = set[0];
	}
	model.hash = hash;
	set[0] = model;
}
