// SPDX-License-Identifier: GPL-2.0-only
/* Samples from libperf, for machines without the module. */

#include <errno.h>

#include "base/clock.h"
#include "base/error.h"
#include "process/timens.h"
#include "source/cgroups.h"
#include "source/perf/rings.h"
#include "source/perf/translate.h"
#include "source/skew.h"

#define RING_PAGES 512
#define RING_PAGES_FOR_STACKS 2048
#define FRAMES_DEFAULT 127

struct perf_source {
	struct source source;
	struct perf_rings rings;
	struct cgroups *cgroups; /* or NULL */
};

static struct perf_rings *rings_of(struct source *source)
{
	return &container_of(source, struct perf_source, source)->rings;
}

static int open_user_only(struct perf_source *perf, const struct target *target)
{
	const GArray *counters = perf->rings.counters;
	int ret;

	perf->source.user_only = true;
	perf->rings.attr.exclude_kernel = 1;
	perf->rings.attr.exclude_callchain_kernel = 1;
	ret = perf_rings_open(&perf->rings, target);

	for (guint i = 0; !ret && i < counters->len; i++) {
		const struct counter *counter =
			&g_array_index(counters, struct counter, i);

		if (counter_is_in_kernel(counter))
			return fail(
				"'%s' happens in the kernel, which kernel.perf_event_paranoid hides from you; use sudo, or run 'sudo sysctl kernel.perf_event_paranoid=1'",
				counter->name);
	}
	return ret ? perf_rings_explain(ret, target) : 0;
}

static int perf_start(struct source *source, const struct target *target,
		      const GArray *counters)
{
	struct perf_source *perf =
		container_of(source, struct perf_source, source);
	struct perf_rings *rings = &perf->rings;
	int ret;

	rings->counters = counters;
	rings->attr = (struct perf_event_attr){
		.sample_type = PERF_SAMPLE_CPU | PERF_SAMPLE_CALLCHAIN,
		.sample_max_stack = source->max_frames,
	};
	/*
	 * libperf cannot open a cgroup's events, so the cgroup's samples are picked out of the
	 * machine's.
	 */
	if (target->cgroup) {
		if (cgroup_check_perf(target->cgroup))
			return -1;
		rings->attr.sample_type |= PERF_SAMPLE_CGROUP;
		perf->cgroups = cgroups_create(target->cgroup);
	}

	ret = perf_rings_open(rings, target);
	if (ret == -EACCES || ret == -EPERM)
		return open_user_only(perf, target);
	return ret ? perf_rings_explain(ret, target) : 0;
}

static int perf_restart(struct source *source)
{
	return perf_rings_reopen(rings_of(source));
}

static void perf_wait(struct source *source, int timeout_ms)
{
	perf_rings_wait(rings_of(source), timeout_ms);
}

static void perf_end_wait(struct source *source)
{
	perf_rings_end_wait(rings_of(source));
}

static void decode(struct perf_rings *rings,
		   const struct perf_event_header *event,
		   const struct perf_fields *fields, record_fn *emit,
		   void *context)
{
	struct cgroups *cgroups =
		container_of(rings, struct perf_source, rings)->cgroups;

	if (event->type != PERF_RECORD_SAMPLE || !cgroups ||
	    cgroups_has(cgroups, fields->cgroup))
		perf_translate(event, fields, emit, context);
}

/* perf has no watermark: a sample that is being written now comes late. */
static int perf_drain(struct source *source, record_fn *emit, void *context,
		      u64 *horizon)
{
	*horizon = kernel_time_ns();
	perf_rings_drain(rings_of(source), decode, emit, context);
	return 0;
}

static int perf_stop(struct source *source)
{
	perf_rings_stop(rings_of(source));
	return 0;
}

/*
 * Without the module's interrupts, the thread migrates to the other CPU to read its clock, and then
 * migrates back.
 */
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
	struct perf_source *perf =
		container_of(source, struct perf_source, source);

	perf_rings_close(&perf->rings);
	cgroups_destroy(perf->cgroups);
	g_free(perf);
}

static const struct source_ops perf_ops = {
	.start = perf_start,
	.restart = perf_restart,
	.wait = perf_wait,
	.end_wait = perf_end_wait,
	.drain = perf_drain,
	.stop = perf_stop,
	.probe = perf_probe,
	.close = perf_close,
};

struct source *perf_source_open(bool for_stacks)
{
	long frames = proc_sysctl("perf_event_max_stack", FRAMES_DEFAULT);
	struct perf_source *perf = g_new0(struct perf_source, 1);

	perf->source.ops = &perf_ops;
	perf->source.kind = JOURNAL_SOURCE_PERF;
	perf->source.max_frames = MIN(frames, JITPROF_FRAMES_MAX);
	perf->rings.pages = for_stacks ? RING_PAGES_FOR_STACKS : RING_PAGES;
	perf->rings.losses.record_type = JITPROF_RECORD_SAMPLES_LOST;
	return &perf->source;
}
