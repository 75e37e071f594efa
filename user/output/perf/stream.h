/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_PERF_STREAM_H
#define JITPROF_OUTPUT_PERF_STREAM_H

#include <stdio.h>

#include "format/perf-data/format.h"
#include "profile/profile.h"

/* Records on their way to a perf.data. Event N has the id N + 1. */
struct perf_stream {
	FILE *file;
	GString *record;
	u64 size; /* of those written */
	u64 time; /* of those that follow */
};

#define PERF_STREAM_FIELDS                                           \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | \
	 PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD |   \
	 PERF_SAMPLE_CALLCHAIN)

void perf_put(GString *out, const void *data, size_t size);
void perf_put_u32(GString *out, u32 value);
void perf_put_u64(GString *out, u64 value);
void perf_put_text(GString *out, const char *text);

/* Returns where to put its body. */
GString *perf_stream_begin(struct perf_stream *stream, u32 type, u16 misc);
void perf_stream_end(struct perf_stream *stream);
/* For the kernel's other records than samples, which end in these ids. */
void perf_stream_end_for(struct perf_stream *stream, u32 pid, u32 tid);

#endif
