/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_GATHERED_SAMPLES_H
#define JITPROF_NAME_GATHERED_SAMPLES_H

#include "journal/reader.h"
#include "journal/runtime-sample.h"
#include "name/codemap/codemap.h"
#include "protocol/agent-log.h"

/*
 * The samples that runtimes have taken, from agents' logs and from the journal. They come late, out of order
 * and sometimes twice, so they are sorted, and each is joined with the record that ends it.
 */

struct sampled_method {
	const struct agent_method *record;
	struct jit_code *
		jit; /* NULL until a sample needs the method, or if the record is malformed */
};

/* What one address space has sampled. */
struct sampler {
	struct space *space;
	GHashTable *methods; /* struct sampled_method, by id */
	GHashTable *tids; /* the process's own, by the runtime's ids of threads */
	GArray *windows; /* of struct gathered_sample with SAMPLE_WINDOW, in order */
	u32 gives; /* SAMPLED_* */
	const char *why_not; /* why it gives no more than that, or "" */
	u64 examined; /* a collection has examined the objects that were allocated up to this time */
};

/* Its times are the journal's. */
struct gathered_sample {
	const struct runtime_sample_record *record;
	struct sampler *sampler;
	u64 time;
	u64 until; /* the end of a wait or of an object's life, or TIME_NEVER */
	bool is_logged; /* it is from an agent's log */
	bool has_end; /* @until is the runtime's word, and not just the start of the thread's next wait */
};

struct gathered_samples {
	GArray *all; /* of struct gathered_sample */
	GHashTable *samplers; /* by space */
	GPtrArray *
		converted; /* the records that replace those of an older agent */
};

void gathered_samples_init(struct gathered_samples *samples);
void gathered_samples_exit(struct gathered_samples *samples);

struct sampler *gathered_sampler(struct gathered_samples *samples,
				 struct space *space);
void sampler_add_method(struct sampler *sampler,
			const struct agent_method *method);
/* Takes a record of an agent's log, if that is a sample. @interval is from the log's first record. */
void gathered_samples_add_logged(struct gathered_samples *samples,
				 struct sampler *sampler,
				 const struct jitprof_record *record,
				 u64 interval);
/* Adds the journal's samples. Afterwards all are in order of time, and none has SAMPLE_ENDS. */
void gathered_samples_complete(struct gathered_samples *samples,
			       struct codemap *map,
			       const struct journal *journal, u64 end);
/* Returns how many waits @park stands for, which is 1 for any other wait, and may be 0. */
double gathered_stands_for(const struct gathered_sample *park);

#endif
