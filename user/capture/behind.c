// SPDX-License-Identifier: GPL-2.0-only
/* Tells the summary what capture knows of why it has fallen behind, and of what that cost. */

#include "base/clock.h"
#include "capture/state.h"

static const char *const starvation_cures[] = {
	[PRIORITY_REFUSED] =
		"may not raise its priority; use sudo, or run the program under nice",
	[PRIORITY_CHOSEN] =
		"kept the priority that you gave it; start it without nice or chrt",
};

/*
 * Call this function for each loss and for each shortened copy. Each journal gets the remark at most
 * once.
 */
void capture_explain_delay(struct capture *capture, u64 time)
{
	if (capture->priority == PRIORITY_RAISED ||
	    capture->delay_explained_in == capture->start.record.time ||
	    time < capture->next_delay_check)
		return;
	capture->next_delay_check = time + NSEC_PER_SEC / 10;
	if (!priority_is_starved())
		return;
	capture->delay_explained_in = capture->start.record.time;
	journal_remark(capture->recorder.journal, time,
		       "the reader was kept waiting for a CPU, and %s",
		       starvation_cures[capture->priority]);
}

/* A ring does not say whose records it has lost. */
void capture_explain_loss(struct capture *capture,
			  const struct jitprof_record *loss)
{
	if (!capture->family ||
	    capture->loss_explained_in == capture->start.record.time ||
	    (loss->type == JITPROF_RECORD_SAMPLES_LOST &&
	     capture->source->kind == JOURNAL_SOURCE_MODULE))
		return;
	capture->loss_explained_in = capture->start.record.time;
	journal_remark(
		capture->recorder.journal, loss->time,
		"the target has so many threads that whole CPUs were watched, so the losses include other processes' records, and a child whose fork was lost may be missing");
}
