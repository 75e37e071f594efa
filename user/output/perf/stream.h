/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_PERF_STREAM_H
#define JITPROF_OUTPUT_PERF_STREAM_H

#include <stdio.h>

#include "format/perf-data/format.h"
#include "profile/profile.h"

/* Builds the records of a perf.data and writes them, one at a time. Event N has the id N + 1. */
struct perf_stream {
	FILE *file;
	GString *record;
	u64 size; /* of the records that have been written */
	u64 time; /* of the next records */
};

#define PERF_STREAM_FIELDS                                           \
	(PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | \
	 PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD |   \
	 PERF_SAMPLE_CALLCHAIN)

void perf_put(GString *out, const void *data, size_t size);
void perf_put_u32(GString *out, u32 value);
void perf_put_u64(GString *out, u64 value);
void perf_put_text(GString *out, const char *text);

/* Begins a record, and returns the buffer for its body. */
GString *perf_stream_begin(struct perf_stream *stream, u32 type, u16 misc);
void perf_stream_end(struct perf_stream *stream);
/* Ends a kernel record that is not a sample. Such a record ends in a pid, a tid and a time. */
void perf_stream_end_for(struct perf_stream *stream, u32 pid, u32 tid);

#endif
