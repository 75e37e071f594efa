/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_INPUT_PERF_FILE_H
#define JITPROF_INPUT_PERF_FILE_H

#include "input/perf/deferred.h"

/*
 * Parses a perf.data, in its file, pipe or directory format, into events, features and sorted records. The
 * result holds a reference to the input's bytes, and points into them.
 */
struct perf_file {
	const char *name;
	GPtrArray *
		parts; /* of GBytes: the input, its further files, and what has been unpacked */
	u64 unpacked;
	struct perf_layout layout;
	struct cursor features[PERF_FEATURES];
	GArray *records; /* of struct perf_record_ref: the kernel's, in order of time */
	GHashTable *build_ids; /* struct journal_build_id, by path */
	struct deferred_chains deferred;
	struct cursor time_conversion;
	u64 rings; /* how many perf had, or 0 if it does not say */
	u64 start_time;
	u64 end_time;
	bool is_monotonic; /* its clock is that of jitdumps */
	bool whole_machine;
	bool has_stack_copies;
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
/* The same for the record at @index in order of time, whose fields go to @ret. */
const struct perf_event_header *perf_file_read(struct perf_file *file,
					       guint index,
					       struct perf_fields *ret);

#endif
