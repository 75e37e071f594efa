/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_OUTPUT_PERF_HEADER_H
#define JITPROF_OUTPUT_PERF_HEADER_H

#include "output/perf/stream.h"

/*
 * Writes the parts of a perf.data that surround its records: the header, the events and the
 * features.
 */

/* Writes all that precedes the records. The header does not have the records' size yet. */
void perf_write_head(FILE *file, const struct profile *profile,
		     struct perf_file_header *ret);
/* Writes all that follows the records, and completes @header. */
void perf_write_features(FILE *file, const struct profile *profile,
			 struct perf_file_header *header);

#endif
