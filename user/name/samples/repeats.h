/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_SAMPLES_REPEATS_H
#define JITPROF_NAME_SAMPLES_REPEATS_H

#include "journal/format.h"
#include "profile/profile.h"

/*
 * Most samples have the thread and the addresses of an earlier one, and so its trace. Finding
 * that takes one look here, which can be prepared, where naming takes one for each frame.
 */
struct repeats;

struct model {
	const struct jitprof_sample_record *sample; /* NULL in an empty place */
	const struct trace *trace;
	u64 until; /* from the sample's time to this one, its names hold */
	u32 repeats;
	u16 addresses; /* as struct sample has them */
	u16 hash;
};

/* Is called once for each model that has had repeats, when it is forgotten. */
typedef void model_fn(void *context, const struct model *model);

struct repeats *repeats_create(size_t samples, model_fn *settle, void *context);
void repeats_destroy(struct repeats *repeats);

u64 repeats_hash(const struct jitprof_sample_record *sample);
/* For speed, call these two in turn some samples before the search. */
void repeats_expect(const struct repeats *repeats, u64 hash);
void repeats_expect_soon(const struct repeats *repeats, u64 hash);

/* Counts @sample as a repeat of the result, which may be NULL. */
const struct model *repeats_find(struct repeats *repeats, u64 hash,
				 const struct jitprof_sample_record *sample);
void repeats_add(struct repeats *repeats, u64 hash, struct model model);

#endif /* JITPROF_NAME_SAMPLES_REPEATS_H */
