/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_INPUT_PERF_FILE_H
#define JITPROF_INPUT_PERF_FILE_H

#include "source/perf/fields.h"

/*
 * Parses a perf.data, in its file or its pipe format, into events, features and sorted records. The
 * result points into the input's bytes.
 */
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

/* Call perf_file_close() even after a failure. */
int perf_file_open(struct perf_file *file, GBytes *bytes, const char *name);
void perf_file_close(struct perf_file *file);

/*
 * Returns @record at an aligned address. Zeros follow every record other than a sample. The result
 * is valid until the next call.
 */
const struct perf_event_header *perf_file_record(struct perf_file *file,
						 const u8 *record);

#endif
