// SPDX-License-Identifier: GPL-2.0-only
/* Samples from libperf, for machines without the module. */

#include <errno.h>

#include "common/clock.h"
#include "journal/record.h"
#include "source/perf-rings.h"
#include "source/skew.h"
#include "source/timens.h"

#define RING_PAGES 512
#define FRAMES_DEFAULT 127

struct perf_source {
	struct source source;
	struct perf_rings rings;
};

struct sample_event {
	struct perf_event_header header;
	u32 pid;
	u32 tid;
	u64 time;
	u32 cpu;
	u32 reserved;
	u64 period;
	u64 nr;
	u64 ips[];
};

static struct perf_rings *rings_of(struct source *source)
{
	return &container_of(source, struct perf_source, source)->rings;
}

static int perf_start(struct source *source, const struct target *target,
		      u64 period)
{
	struct perf_rings *rings = rings_of(source);
	int ret;

	rings->attr = (struct perf_event_attr){
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.sample_period = period,
		.sample_type = PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD |
			       PERF_SAMPLE_CALLCHAIN,
		.sample_max_stack = source->max_frames,
		.exclude_idle = 1,
	};
	ret = perf_rings_open(rings, target);
	if (ret == -EACCES || ret == -EPERM) {
		source->user_only = true;
		rings->attr.exclude_kernel = 1;
		rings->attr.exclude_callchain_kernel = 1;
		ret = perf_rings_open(rings, target);
	}
	return ret ? perf_rings_explain(ret, target) : 0;
}

static void perf_wait(struct source *source, int timeout_ms)
{
	perf_rings_wait(rings_of(source), timeout_ms);
}

static void decode_sample(const struct sample_event *event, record_fn *emit,
			  void *context)
{
	u64 words[sizeof(struct jitprof_sample_record) / 8 + JITPROF_FRAMES_MAX];
	struct jitprof_sample_record *sample = (void *)words;
	u64 part = PERF_CONTEXT_USER;
	u32 nr = 0;

	*sample = (struct jitprof_sample_record){
		.record = { .type = JITPROF_RECORD_SAMPLE,
			    .time = event->time },
		.pid = event->pid,
		.tid = event->tid,
		.cpu = event->cpu,
		.period = event->period,
	};
	for (u64 i = 0; i < event->nr && nr < JITPROF_FRAMES_MAX; i++) {
		if (event->ips[i] >= PERF_CONTEXT_MAX) {
			part = event->ips[i];
			continue;
		}
		if (part == PERF_CONTEXT_KERNEL)
			sample->nr_kernel++;
		else
			sample->nr_user++;
		sample->ips[nr++] = event->ips[i];
	}
	sample->record.size = sizeof(*sample) + nr * sizeof(u64);
	emit(context, &sample->record);
}

static void decode(const struct perf_event_header *event, u64 time,
		   record_fn *emit, void *context)
{
	struct jitprof_lost_record pause = {
		.record = RECORD_HEAD(pause, JOURNAL_THROTTLED, time),
		.count = 1,
	};

	if (event->type == PERF_RECORD_SAMPLE)
		decode_sample((const void *)event, emit, context);
	else if (event->type == PERF_RECORD_THROTTLE)
		emit(context, &pause.record);
}

/* perf has no watermark: a sample that is being written now comes late. */
static int perf_drain(struct source *source, record_fn *emit, void *context,
		      u64 *horizon)
{
	*horizon = kernel_time_ns();
	perf_rings_drain(rings_of(source), decode, emit, context);
	return 0;
}

static int perf_stop(struct source *source, struct journal_end *end)
{
	perf_rings_stop(rings_of(source));
	return 0;
}

/* Without the module's interrupts, go there and back. */
static bool perf_probe(struct source *source, int home,
		       struct jitprof_probe *probe)
{
	probe->before = monotonic_ns();
	if (!skew_pin((int)probe->cpu))
		return false;
	probe->remote = monotonic_ns();
	if (!skew_pin(home))
		return false;
	probe->after = monotonic_ns();
	return true;
}

static void perf_close(struct source *source)
{
	perf_rings_close(rings_of(source));
	g_free(container_of(source, struct perf_source, source));
}

static const struct source_ops perf_ops = {
	.start = perf_start,
	.wait = perf_wait,
	.drain = perf_drain,
	.stop = perf_stop,
	.probe = perf_probe,
	.close = perf_close,
};

struct source *perf_source_open(void)
{
	long frames = proc_sysctl("perf_event_max_stack", FRAMES_DEFAULT);
	struct perf_source *perf = g_new0(struct perf_source, 1);

	perf->source.ops = &perf_ops;
	perf->source.kind = JOURNAL_SOURCE_PERF;
	perf->source.max_frames = MIN(frames, JITPROF_FRAMES_MAX);
	perf->rings.pages = RING_PAGES;
	perf->rings.losses.record_type = JITPROF_RECORD_SAMPLES_LOST;
	return &perf->source;
}
