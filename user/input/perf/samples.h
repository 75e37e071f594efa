/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_INPUT_PERF_SAMPLES_H
#define JITPROF_INPUT_PERF_SAMPLES_H

#include "input/needs.h"
#include "input/perf/file.h"
#include "journal/reader.h"
#include "process/proc.h"

/*
 * The samples of a perf.data. They are nearly all of the file, so they are not copied to the
 * journal: naming has them translated from the file again. Samples with copies of stacks are an exception,
 * since unwinding makes them small.
 */
struct imported_samples {
	struct outside_samples outside;
	struct perf_file file;
	GArray *tags; /* see imported_head_write() */

	/* A sample is selected if its time is in this range and its event is among these. */
	u64 from;
	u64 until;
	bool *selected_events; /* by their indexes in the file */
	/* The other samples are replayed without their stacks, because their code was not read. */
	bool strips_others;

	/* The counts for struct journal */
	size_t count;
	u64 latest;
	u32 sampled_tags;
};

/* Takes over @file and @tags. */
struct imported_samples *imported_samples_create(
	struct perf_file file, GArray *tags, const struct input_needs *needs);
void imported_samples_destroy(struct imported_samples *samples);

/* Call this once for each sample, in order of time. */
void imported_samples_count(struct imported_samples *samples,
			    const struct perf_fields *fields);
/* Emits a sample in the journal's form, and changes its @fields on the way. */
void imported_samples_translate(const struct imported_samples *samples,
				const struct perf_event_header *record,
				struct perf_fields *fields, record_fn *take,
				void *context);
/* @journal takes over @samples. */
void imported_samples_attach(struct imported_samples *samples,
			     struct journal *journal);

static inline bool imported_samples_select(
	const struct imported_samples *samples,
	const struct perf_fields *fields)
{
	return fields->time >= samples->from && fields->time < samples->until &&
	       samples->selected_events[fields->index];
}

#endif
