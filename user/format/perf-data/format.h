/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_FORMAT_PERF_DATA_FORMAT_H
#define JITPROF_FORMAT_PERF_DATA_FORMAT_H

#include <linux/perf_event.h>

#include "base/types.h"

/*
 * perf.data, in the byte order of its machine. A file has a header, attributes, the records,
 * and then a section for each feature bit that is set, in the order of the bits. A pipe has the
 * header's first two fields and then records, some of which carry the attributes and features.
 * libperf's <perf/event.h> defines the records.
 */

#define PERF_MAGIC "PERFILE2"
#define PERF_MAGIC_SWAPPED "2ELIFREP"
#define PERF_PIPE_HEADER_SIZE 16

struct perf_section {
	u64 offset;
	u64 size;
};

struct perf_file_header {
	char magic[8];
	u64 size;
	u64 attr_size; /* of a perf_event_attr and the section of its ids */
	struct perf_section attrs;
	struct perf_section data;
	struct perf_section unused;
	u64 features[4];
};

enum perf_feature {
	PERF_FEATURE_TRACING_DATA = 1,
	PERF_FEATURE_BUILD_ID = 2,
	PERF_FEATURE_RELEASE = 4,
	PERF_FEATURE_ARCH = 6,
	PERF_FEATURE_EVENT_DESC = 12,
	PERF_FEATURE_STAT = 19,
	PERF_FEATURE_DIR_FORMAT = 24,
	PERF_FEATURE_COMPRESSED = 27,
	PERF_FEATURE_CLOCK_DATA = 29,
	PERF_FEATURES = 64
};

struct perf_clock_data {
	u32 version;
	u32 clockid;
	u64 wall_time;
	u64 clock_time;
};

/* These are newer than some of the headers that jitprof is built with. */
#define PERF_TYPE_DEFERRED_CHAIN 22
#define PERF_TYPE_COMPRESSED_2 83
#define PERF_CONTEXT_DEFERRED ((u64)-640)

/* In the misc field of a build id's record: the byte after the id is its size. */
#define PERF_BUILD_ID_HAS_SIZE (1U << 15)

/* arm64's x30, in a mask of registers. x86-64 has no register with that number. */
#define PERF_LINK_REGISTER (1ULL << 30)

#define PERF_TRACING_MAGIC "\x17\x08\x44tracing"
#define PERF_KERNEL_NAME "[kernel.kallsyms]"

#endif
