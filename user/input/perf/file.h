/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_INPUT_PERF_FILE_H
#define JITPROF_INPUT_PERF_FILE_H

#include "source/perf/fields.h"

/* A perf.data, file or pipe, taken apart. It points into the bytes that it was. */
struct perf_file {
	const char *name;
	struct perf_layout layout;
	struct cursor features[PERF_FEATURES];
	GArray *records; /* of struct perf_record_ref: the kernel's, in order of time */
	GHashTable *build_ids; /* struct journal_build_id, by path */
	struct cursor time_conversion;
	bool whole_machine;
	bool is_cut;
	u64 *buffer;
};

struct perf_record_ref {
	u64 time;
	const u8 *record;
};

/* Call perf_file_close() whatever it returns. */
int perf_file_open(struct perf_file *file, GBytes *bytes, const char *name);
void perf_file_close(struct perf_file *file);

/* Returns it aligned and, but for a sample, with zeros after it. That lasts until the next call. */
const struct perf_event_header *perf_file_record(struct perf_file *file,
						 const u8 *record);

#endif
