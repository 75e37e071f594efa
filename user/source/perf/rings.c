// SPDX-License-Identifier: GPL-2.0-only

#include <errno.h>
#include <perf/core.h>
#include <perf/cpumap.h>
#include <perf/evlist.h>
#include <perf/evsel.h>
#include <perf/mmap.h>
#include <perf/threadmap.h>
#include <poll.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"
#include "base/fatal.h"
#include "source/cpus.h"
#include "source/perf/rings.h"
#include "unwind/frame.h"

#define SMALL_PAGE 4096
#define PAGES_MIN 8
#define HOTPLUG_ATTEMPTS 8
#define HOTPLUG_PAUSE_US 5000
/* A record has 16 bits for its size, and perf shortens the copy to fit. */
#define STACK_MAX 65528
#define STACK_MIN 4096
/* The size of a sample without its frames, its stack and a tracepoint's data. */
#define FIELDS_MAX 512
/*
 * How long a ring must take to fill, and the time to expect between samples of an event that is not
 * a clock.
 */
#define RING_LIFE (32 * NSEC_PER_MSEC)
#define COUNT_PERIOD (NSEC_PER_MSEC / 10)

struct lost_event {
	struct perf_event_header header;
	u64 id;
	u64 count;
};

static int print_nothing(enum libperf_print_level level, const char *format,
			 va_list args)
{
	return 0;
}

static size_t ring_size_of(const struct perf_rings *rings)
{
	return MAX((size_t)rings->pages * SMALL_PAGE, (size_t)getpagesize());
}

/*
 * Returns how much stack to copy. Each sample takes that much of a ring, however little of the
 * stack is in use.
 */
static u32 stack_size_of(const struct perf_rings *rings,
			 const struct counter *counter)
{
	u64 period = counter->kind == JOURNAL_EVENT_CLOCK ? counter->period :
							    COUNT_PERIOD;
	u64 size = ring_size_of(rings) / MAX(RING_LIFE / period, 8);
	u64 most = STACK_MAX;

	/*
	 * perf overlooks the interrupt's registers when it shortens a copy to fit, so the copy must
	 * fit unshortened.
	 */
	if (UNWIND_HAS_LINK)
		most -= ALIGN8(FIELDS_MAX +
			       sizeof(u64) * rings->attr.sample_max_stack +
			       (counter->type == PERF_TYPE_TRACEPOINT ?
					JITPROF_RAW_MAX :
					0));
	return CLAMP(ALIGN8(size), STACK_MIN, most);
}

static struct perf_event_attr attr_of(const struct perf_rings *rings,
				      guint index)
{
	struct perf_event_attr attr = rings->attr;
	const struct counter *counter;

	if (!rings->counters)
		return attr;
	counter = &g_array_index(rings->counters, struct counter, index);
	attr.type = counter->type;
	attr.config = counter->config;
	attr.sample_period = counter->period;
	attr.exclude_user = !!(counter->flags & JOURNAL_EVENT_KERNEL_ONLY);
	attr.exclude_kernel |= !!(counter->flags & JOURNAL_EVENT_USER_ONLY);
	attr.exclude_idle = counter->type == PERF_TYPE_SOFTWARE;
	if (counter->type == PERF_TYPE_TRACEPOINT)
		attr.sample_type |= PERF_SAMPLE_RAW;
	/* With this flag, perf ignores the period and gives each hit with its amount. */
	if (counter->period == 1)
		attr.sample_type |= PERF_SAMPLE_PERIOD;
	if (UNWIND_HAS_LINK) {
		attr.sample_type |= PERF_SAMPLE_REGS_USER |
				    PERF_SAMPLE_REGS_INTR;
		attr.sample_regs_user = PERF_LINK_REGISTER;
		attr.sample_regs_intr = PERF_LINK_REGISTER;
	}
	if (counter->copies_stack) {
		attr.sample_type |= PERF_SAMPLE_REGS_USER |
				    PERF_SAMPLE_STACK_USER;
		attr.sample_regs_user = UNWIND_PERF_REGS;
		attr.sample_stack_user = stack_size_of(rings, counter);
	}
	return attr;
}

/* A thread's events can be opened for a CPU that is offline, and last while CPUs go and come. */
static struct perf_cpu_map *choose_cpus(const GArray *tids)
{
	g_autofree char *present = tids->len ? cpus_list("present") : NULL;

	return (present ? perf_cpu_map__new(present) : NULL) ?:
		       perf_cpu_map__new_online_cpus();
}

static void create_evlist(struct perf_rings *rings, const GArray *tids)
{
	struct perf_cpu_map *cpus = choose_cpus(tids);
	struct perf_thread_map *threads;

	if (tids->len)
		threads = perf_thread_map__new_array((int)tids->len,
						     (pid_t *)tids->data);
	else
		threads = perf_thread_map__new_dummy();
	rings->evlist = perf_evlist__new();
	rings->owner = getpid();
	if (!cpus || !rings->evlist || !threads)
		fatal_out_of_memory();

	perf_layout_init(&rings->layout);
	for (guint i = 0; i < (rings->counters ? rings->counters->len : 1);
	     i++) {
		struct perf_event_attr attr = attr_of(rings, i);
		struct perf_evsel *evsel = perf_evsel__new(&attr);

		perf_evlist__add(rings->evlist, evsel);
		g_array_append_val(rings->layout.attrs, attr);
	}
	perf_evlist__set_maps(rings->evlist, cpus, threads);
	perf_cpu_map__put(cpus);
	perf_thread_map__put(threads);
}

/* Learns the id of each descriptor, and returns the number of records that the events have lost. */
static u64 read_events(struct perf_rings *rings)
{
	struct perf_evsel *evsel;
	u64 lost = 0;
	u32 index = 0;

	perf_evlist__for_each_evsel(rings->evlist, evsel)
	{
		int cpus = perf_cpu_map__nr(perf_evsel__cpus(evsel));
		int threads = perf_thread_map__nr(perf_evsel__threads(evsel));

		for (int i = 0; i < cpus * threads; i++) {
			struct perf_counts_values counts = { 0 };

			perf_evsel__read(evsel, i % cpus, i / cpus, &counts);
			perf_layout_add_id(&rings->layout, counts.id, index);
			lost += counts.lost;
		}
		index++;
	}
	return lost;
}

/*
 * Deleting an evlist unmaps, closes and frees all that it has. A forked child has not inherited the
 * mappings, and may have other memory at their addresses by now, so a child only closes.
 */
static void detach(void *context)
{
	struct perf_rings *rings = context;

	if (!rings || !rings->evlist)
		return;
	if (rings->owner == getpid())
		perf_evlist__delete(rings->evlist);
	else
		perf_evlist__close(rings->evlist);
	perf_layout_exit(&rings->layout);
	rings->evlist = NULL;
}

static void drop_retired(struct perf_rings *rings)
{
	detach(rings->retired);
	g_clear_pointer(&rings->retired, g_free);
}

void perf_rings_close(struct perf_rings *rings)
{
	drop_retired(rings);
	detach(rings);
}

static int try_attach(struct perf_rings *rings, const GArray *tids)
{
	int ret;

	rings->attr.wakeup_watermark = ring_size_of(rings) / 4;
	create_evlist(rings, tids);

	ret = perf_evlist__open(rings->evlist);
	if (!ret && perf_evlist__mmap(rings->evlist, (int)(ring_size_of(rings) /
							   getpagesize())))
		ret = errno == EPERM ? -ENOMEM : -errno;
	if (ret) {
		detach(rings);
		return ret;
	}
	if (rings->layout.attrs->len > 1)
		read_events(rings);
	return 0;
}

static int attach(void *context, const GArray *tids)
{
	struct perf_rings *rings = context;

	for (int attempt = 0;; attempt++) {
		int ret = try_attach(rings, tids);

		/* A CPU is coming online or going offline. */
		if (ret == -ENODEV && attempt < HOTPLUG_ATTEMPTS)
			g_usleep(HOTPLUG_PAUSE_US);
		else if (ret == -ENOMEM && rings->pages > PAGES_MIN)
			rings->pages /= 2;
		else if (ret == -EINVAL &&
			 rings->attr.read_format & PERF_FORMAT_LOST)
			rings->attr.read_format =
				PERF_FORMAT_ID; /* before Linux 6.0 */
		else
			return ret;
	}
}

/*
 * The caller has set the fields of @rings->attr that are particular to its events. Returns 0 or a
 * negative errno.
 */
int perf_rings_open(struct perf_rings *rings, const struct target *target)
{
	g_autoptr(GArray) no_tids = g_array_new(FALSE, FALSE, sizeof(pid_t));
	struct attacher attacher = { attach, detach, rings };
	struct perf_event_attr *attr = &rings->attr;
	int ret;

	libperf_init(print_nothing);
	attr->size = sizeof(*attr);
	attr->type = PERF_TYPE_SOFTWARE;
	attr->sample_type |= PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID |
			     PERF_SAMPLE_TIME;
	attr->read_format = PERF_FORMAT_ID | PERF_FORMAT_LOST;
	attr->sample_id_all = 1;
	attr->use_clockid = 1;
	attr->clockid = CLOCK_MONOTONIC;
	attr->watermark = 1;
	attr->inherit = !target_takes_cpus(target);
	attr->disabled = 1;
	attr->enable_on_exec = target->on_exec;

	ret = target_takes_cpus(target) ? attach(rings, no_tids) :
					  target_attach(target, &attacher);
	if (!ret && !target->on_exec)
		perf_evlist__enable(rings->evlist);
	return ret;
}

/*
 * Reopens the events when the limits leave no room for two sets. The records that the old rings
 * still had count as part of the pause.
 */
static int replace(struct perf_rings *rings, GArray *no_tids)
{
	int ret;

	detach(rings);
	rings->losses = (struct losses){ rings->losses.record_type };
	ret = attach(rings, no_tids);
	if (ret)
		return perf_rings_explain(ret, &(struct target){ no_tids });
	perf_evlist__enable(rings->evlist);
	return 0;
}

/*
 * The old events run until the new events are ready, so sampling pauses only for the switch between
 * them.
 */
int perf_rings_reopen(struct perf_rings *rings)
{
	g_autoptr(GArray) no_tids = g_array_new(FALSE, FALSE, sizeof(pid_t));
	struct perf_rings old = *rings;
	int ret = try_attach(rings, no_tids);

	if (ret) {
		*rings = old;
		return ret == -ENODEV ? 1 : replace(rings, no_tids);
	}
	perf_evlist__disable(old.evlist);
	perf_evlist__enable(rings->evlist);
	old.losses.total = read_events(&old);
	rings->losses = (struct losses){ old.losses.record_type };
	rings->retired = g_memdup2(&old, sizeof(old));
	return 0;
}

static int explain_refusal(const struct target *target)
{
	long paranoid = proc_sysctl("perf_event_paranoid", 2);
	int needed = target_is_machine(target) ? 0 : 2;

	if (paranoid > needed && geteuid())
		return fail(
			"kernel.perf_event_paranoid is %ld, which forbids profiling %s; use sudo, or run 'sudo sysctl kernel.perf_event_paranoid=%d'",
			paranoid, needed ? "without root" : "the machine",
			needed);
	if (!target->on_exec && !target_is_machine(target) && geteuid())
		return fail(
			"only root may profile another user's process; use sudo");
	return fail(
		"the kernel refuses perf events here; in a container, allow perf_event_open and add CAP_PERFMON");
}

/* Reports why perf_rings_open() returned @err. */
int perf_rings_explain(int err, const struct target *target)
{
	switch (-err) {
	case EACCES:
	case EPERM:
		return explain_refusal(target);
	case ESRCH:
		return fail(
			"the threads to profile ended before sampling began; check -p, or use -a");
	case EMFILE:
		return fail(
			"too many open files for a perf event per thread and CPU; raise 'ulimit -Hn', or use -a");
	case ENOMEM:
		return fail(
			"not enough locked memory for perf's rings; raise 'ulimit -l', or use sudo");
	default:
		return fail(
			"cannot open perf events: %s; use a kernel built with CONFIG_PERF_EVENTS",
			strerror(-err));
	}
}

void perf_rings_wait(struct perf_rings *rings, int timeout_ms)
{
	rings->was_woken = perf_evlist__poll(rings->evlist, timeout_ms) > 0;
}

/* A thread that has exited would end every wait at once. Forgetting it may unmap a ring. */
void perf_rings_end_wait(struct perf_rings *rings)
{
	if (rings->was_woken)
		perf_evlist__filter_pollfd(rings->evlist, POLLERR | POLLHUP);
}

static void drain(struct perf_rings *rings, struct perf_rings *owner,
		  perf_decode_fn *decode, record_fn *emit, void *context)
{
	size_t ring_size = ring_size_of(rings);
	struct perf_mmap *map;

	perf_evlist__for_each_mmap(rings->evlist, map, false) {
		const struct perf_event_header *event;
		size_t done = 0;

		if (perf_mmap__read_init(map))
			continue;
		/* libperf follows a moving head; one ring's worth is enough. */
		while (done <= ring_size &&
		       (event = (const void *)perf_mmap__read_event(map))) {
			struct perf_fields fields;

			perf_fields_read(&rings->layout, event, &fields);
			if (event->type == PERF_RECORD_LOST)
				losses_emit(&rings->losses, fields.time,
					    ((struct lost_event *)event)->count,
					    emit, context);
			else
				decode(owner, event, &fields, emit, context);
			done += event->size;
			perf_mmap__consume(map);
		}
	}
	losses_emit_rest(&rings->losses, emit, context);
}

void perf_rings_drain(struct perf_rings *rings, perf_decode_fn *decode,
		      record_fn *emit, void *context)
{
	if (rings->retired)
		drain(rings->retired, rings, decode, emit, context);
	drop_retired(rings);
	drain(rings, rings, decode, emit, context);
}

void perf_rings_stop(struct perf_rings *rings)
{
	perf_evlist__disable(rings->evlist);
	rings->losses.total = read_events(rings);
}
