// SPDX-License-Identifier: GPL-2.0-only
/*
 * Writes the records with which a journal begins and ends, and the periodic readings of the CPU's
 * cycle counter.
 */

#include "base/clock.h"
#include "capture/state.h"
#include "journal/record.h"
#include "process/mapped-file.h"
#include "process/timens.h"

void capture_write_counter(struct capture *capture)
{
	struct journal_counter counter = {
		.record =
			RECORD_HEAD(counter, JOURNAL_COUNTER, kernel_time_ns()),
		.counter = cpu_counter(),
	};

	capture->last_counter = counter.record.time;
	journal_append(capture->recorder.journal, &counter.record);
}

void capture_write_head(struct capture *capture)
{
	struct journal_text outputs = { RECORD_HEAD(
		outputs, JOURNAL_OUTPUTS, capture->start.record.time) };

	journal_append(capture->recorder.journal, &capture->start.record);
	journal_append(capture->recorder.journal, &capture->skew.record);
	counters_write(capture->options.counters, NULL,
		       capture->start.record.time, capture->recorder.journal);
	capture_write_counter(capture);
	if (capture->options.outputs)
		journal_append_text(capture->recorder.journal, &outputs,
				    sizeof(outputs), capture->options.outputs);
}

void capture_write_end(struct capture *capture, u64 time)
{
	struct source_counts counts = drainer_counts(capture->drainer);
	struct journal_end end = { RECORD_HEAD(end, JOURNAL_END, time),
				   counts.clamps - capture->earlier.clamps,
				   counts.largest_clamp };

	if (counts.refusals > capture->earlier.refusals)
		journal_remark(
			capture->recorder.journal, time,
			"the module's limits refused %llu of this machine's requests, so code may be unnamed or read from files; raise the limits in /sys/module/jitprof/parameters",
			counts.refusals - capture->earlier.refusals);
	if (mapped_files_ran_out())
		journal_remark(
			capture->recorder.journal, time,
			"jitprof-read ran out of file descriptors, so some code is unnamed; raise 'ulimit -Hn'");
	if (hotplug_found_new_hardware(&capture->hotplug))
		journal_remark(
			capture->recorder.journal, time,
			"CPUs were added to the machine or taken from it, and a new CPU may not have been sampled; record again");
	hotplug_write_end(&capture->hotplug, capture->recorder.journal,
			  capture->start.record.time, time);
	images_finish(capture->recorder.images, capture->recorder.journal, time,
		      true);
	journal_append(capture->recorder.journal, &end.record);
}
