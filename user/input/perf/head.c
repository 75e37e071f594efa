// SPDX-License-Identifier: GPL-2.0-only

#include "base/clock.h"
#include "input/perf/features.h"
#include "input/perf/head.h"
#include "journal/record.h"
#include "source/counters.h"

#define FRAMES_DEFAULT 127
#define PERIOD_DEFAULT (NSEC_PER_SEC / 4000)

static u32 start_flags(const struct perf_file *file)
{
	struct cursor arch = file->features[PERF_FEATURE_ARCH];
	bool is_arm64 = cursor_take(&arch, sizeof(u32)) &&
			!g_strcmp0(cursor_string(&arch), "aarch64");

	return JOURNAL_START_IMPORTED | (is_arm64 ? JOURNAL_START_ARM64 : 0) |
	       (file->whole_machine ? JOURNAL_START_MACHINE : 0);
}

/* Writes two readings, from which naming converts the CPU's counter to perf's own clock. */
static void write_counter_rate(const struct perf_file *file,
			       struct journal_writer *journal)
{
	struct cursor rest = file->time_conversion;
	u64 shift_mult_zero[3];

	if (file->is_monotonic || !rest.left ||
	    !cursor_read(&rest, shift_mult_zero, sizeof(shift_mult_zero)) ||
	    shift_mult_zero[0] >= 64 || !shift_mult_zero[1])
		return;
	for (u64 time = file->start_time, i = 0; i < 2;
	     i++, time += 1000 * NSEC_PER_SEC) {
		struct journal_counter counter = {
			RECORD_HEAD(counter, JOURNAL_COUNTER, time),
			((unsigned __int128)(time - shift_mult_zero[2])
			 << shift_mult_zero[0]) /
				shift_mult_zero[1],
		};

		journal_append(journal, &counter.record);
	}
}

GArray *imported_head_write(const struct perf_file *file,
			    struct journal_writer *journal)
{
	const struct perf_event_attr *attr =
		(const void *)file->layout.attrs->data;
	const struct journal_build_id *kernel =
		g_hash_table_lookup(file->build_ids, PERF_KERNEL_NAME);
	GArray *tags = g_array_new(FALSE, FALSE, sizeof(u32));
	g_autofree char *trace_page = NULL;
	g_autoptr(GArray) counters =
		perf_file_counters(file, tags, &trace_page);
	const struct counter *first = (const void *)counters->data;
	u64 time = file->start_time;
	struct journal_start start = {
		.record = RECORD_HEAD(start, JOURNAL_START, time),
		.wall_time = perf_wall_time(file),
		.period = counters->len && first->kind == JOURNAL_EVENT_CLOCK ?
				  first->period :
				  PERIOD_DEFAULT,
		.source = JOURNAL_SOURCE_PERF,
		.flags = start_flags(file),
		.max_frames = attr->sample_max_stack ?: FRAMES_DEFAULT,
	};

	journal_append(journal, &start.record);
	counters_write(counters, trace_page ?: "", time, journal);
	write_counter_rate(file, journal);
	if (kernel) {
		struct journal_build_id id = *kernel;

		id.record = (struct jitprof_record)RECORD_HEAD(id,
							       JOURNAL_BUILD_ID,
							       time);
		id.image = JOURNAL_IMAGE_KERNEL;
		journal_append(journal, &id.record);
	}
	return tags;
}
