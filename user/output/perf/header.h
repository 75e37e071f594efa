/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_PERF_HEADER_H
#define JITPROF_OUTPUT_PERF_HEADER_H

#include "output/perf/stream.h"

/* Writes all that comes before the records, but for their size. */
void perf_write_head(FILE *file, const struct profile *profile,
		     struct perf_file_header *ret);
/* Writes all that follows them, and completes @header. */
void perf_write_features(FILE *file, const struct profile *profile,
			 struct perf_file_header *header);

#endif
