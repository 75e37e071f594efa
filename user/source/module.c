// SPDX-License-Identifier: GPL-2.0-only
/* Samples and code events from jitprof.ko. */

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/error.h"
#include "source/losses.h"
#include "source/source.h"

/* A ring holds about a second of samples at the usual rate. */
#define RING_SIZE (2U << 20)
#define RING_SIZE_FOR_STACKS (8U << 20)
#define QUEUE_SIZE (128U << 20)
/* No sample is larger. */
#define BUFFER_SIZE (2 * JITPROF_STACK_MAX)

struct ring {
	struct jitprof_ring_cursor *cursor;
	struct jitprof_ring_status *status; /* the records follow its page */
};

struct module_source {
	struct source source;
	int fd;
	size_t page_size;
	u32 nr_cpus;
	u32 ring_size;
	GArray *rings;
	const GArray *counters;
	struct jitprof_counter request;
	u8 *buffer;
	size_t buffer_size;
	struct losses losses;
	/* The module's count at the start; the module counts for the whole machine */
	u64 earlier_clamps;
};

static struct module_source *to_module(struct source *source)
{
	return container_of(source, struct module_source, source);
}

static int fail_session(const char *what)
{
	return fail(
		"the module failed to %s: %s; see dmesg, or use --source perf",
		what, strerror(errno));
}

static int request_bare(struct module_source *module, unsigned long command)
{
	struct jitprof_request req = { .size = sizeof(req) };

	return ioctl(module->fd, command, &req);
}

static void stop_counters(void *module)
{
	request_bare(module, JITPROF_IOC_STOP);
}

/*
 * With one byte of stack for each nanosecond of the period, copying takes at most about a tenth of
 * the period.
 */
static u32 stack_size_of(const struct counter *counter)
{
	return counter->kind == JOURNAL_EVENT_CLOCK ?
		       MIN(ALIGN8(counter->period), JITPROF_STACK_MAX) :
		       JITPROF_STACK_MAX / 4;
}

static int start_counter(struct module_source *module, const GArray *tids,
			 u32 tag)
{
	const struct counter *counter =
		&g_array_index(module->counters, struct counter, tag);
	struct jitprof_counter *req = &module->request;
	u32 count = tids->len ?: module->nr_cpus;

	if (counter->type == PERF_TYPE_SOFTWARE &&
	    counter->config == PERF_COUNT_SW_DUMMY)
		return 0;

	req->tag = tag;
	req->type = counter->type;
	req->config = counter->config;
	req->period = counter->period;
	req->stack_size = counter->copies_stack ? stack_size_of(counter) : 0;
	for (u32 i = 0; i < count; i++) {
		req->target = tids->len ? g_array_index(tids, u32, i) : i;
		/* A thread that has ended, or a CPU that is offline, is idle. */
		if (ioctl(module->fd, JITPROF_IOC_COUNTER, req) &&
		    errno != ESRCH && errno != ENODEV)
			return -errno;
	}
	return 0;
}

static int start_counters(void *context, const GArray *tids)
{
	struct module_source *module = context;
	int ret = 0;

	for (u32 tag = 0; !ret && tag < module->counters->len; tag++)
		ret = start_counter(module, tids, tag);
	if (ret)
		stop_counters(module);
	return ret;
}

static int module_snapshot(struct source *source)
{
	if (request_bare(to_module(source), JITPROF_IOC_SNAPSHOT))
		return fail_session("list the registered code");
	return 0;
}

static int module_start(struct source *source, const struct target *target,
			const GArray *counters)
{
	struct module_source *module = to_module(source);
	struct attacher attacher = { start_counters, stop_counters, module };
	struct jitprof_stats stats = { .size = sizeof(stats) };
	struct jitprof_counter *req = &module->request;
	int err;

	if (ioctl(module->fd, JITPROF_IOC_STATS, &stats))
		return fail_session("give its counts");
	module->earlier_clamps = stats.clamps;

	module->counters = counters;
	*req = (struct jitprof_counter){ .size = sizeof(*req) };
	if (target_is_machine(target))
		req->flags = JITPROF_COUNTER_CPU;
	if (target->on_exec)
		req->flags = JITPROF_COUNTER_ON_EXEC;
	else if (module_snapshot(source))
		return -1;
	if (target->cgroup) {
		req->flags |= JITPROF_COUNTER_CGROUP;
		req->cgroup = open(target->cgroup, O_RDONLY | O_CLOEXEC);
	}

	err = -target_attach(target, &attacher);
	errno = err;
	if (req->type == PERF_TYPE_TRACEPOINT &&
	    (err == EPERM || err == EINVAL))
		return fail(
			"the kernel cannot sample '%s' safely; leave it out",
			g_array_index(counters, struct counter, req->tag).name);
	return err ? fail_session("start sampling") : 0;
}

/*
 * A CPU's counters end when it goes offline, and the module does not say which counters are left,
 * so all are started again.
 */
static int module_restart(struct source *source)
{
	g_autoptr(GArray) no_tids = g_array_new(FALSE, FALSE, sizeof(pid_t));
	int err;

	if (!(to_module(source)->request.flags & JITPROF_COUNTER_CPU))
		return 0;
	stop_counters(to_module(source));
	err = -start_counters(to_module(source), no_tids);
	errno = err;
	return err ? fail_session("sample a CPU that came online") : 0;
}

static void module_wait(struct source *source, int timeout_ms)
{
	struct pollfd fd = { .fd = to_module(source)->fd, .events = POLLIN };

	poll(&fd, 1, timeout_ms);
}

/* A record that wraps around the end of the ring is put together in the buffer. */
static struct jitprof_record *record_at(const struct module_source *module,
					const struct ring *ring, u64 position)
{
	u8 *data = (u8 *)ring->status + module->page_size;
	size_t offset = position & (module->ring_size - 1);
	size_t first = module->ring_size - offset;
	/* Records are 8-aligned, so the size field never wraps. */
	struct jitprof_record *record = (void *)(data + offset);

	g_assert(record->size && record->size <= BUFFER_SIZE);
	if (record->size <= first)
		return record;
	memcpy(module->buffer, record, first);
	memcpy(module->buffer + first, data, record->size - first);
	return (void *)module->buffer;
}

/* The module's counters have no modifiers, so the reader drops the samples that :u and :k leave out. */
static bool is_excluded(const struct module_source *module,
			const struct jitprof_record *record)
{
	const struct jitprof_sample_record *sample = (const void *)record;

	return record->type == JITPROF_RECORD_SAMPLE &&
	       counter_excludes(&g_array_index(module->counters, struct counter,
					       sample->tag),
				sample);
}

static void drain_ring(struct module_source *module, struct ring *ring,
		       record_fn *emit, void *context)
{
	u64 tail = ring->cursor->tail, head;

	/* RING-1: records are whole. Partner: RING-1 in kernel/ring.c. */
	head = __atomic_load_n(&ring->status->head, __ATOMIC_ACQUIRE);

	while (tail != head) {
		struct jitprof_record *record = record_at(module, ring, tail);

		if (record->type == JITPROF_RECORD_SAMPLES_LOST)
			module->losses.told +=
				((struct jitprof_lost_record *)record)->count;
		tail += record->size;
		if (!is_excluded(module, record))
			emit(context, record);
	}

	/* RING-2: the reader is done with the records. Partner: RING-2 in kernel/ring.c. */
	__atomic_store_n(&ring->cursor->tail, tail, __ATOMIC_RELEASE);
}

/*
 * Stops at the horizon, or a JIT that announces code faster than the reader reads would keep the
 * loop going.
 */
static int drain_queue(struct module_source *module, record_fn *emit,
		       void *context, u64 horizon)
{
	u64 time = 0;

	while (time < horizon) {
		ssize_t size =
			read(module->fd, module->buffer, module->buffer_size);

		if (size < 0 && errno == EAGAIN)
			break;
		if (size < 0 && errno != EMSGSIZE)
			return fail_session("deliver code events");
		if (size < 0) {
			module->buffer_size *= 2;
			module->buffer =
				g_realloc(module->buffer, module->buffer_size);
		}

		for (ssize_t done = 0; done < size;) {
			struct jitprof_record *record =
				(void *)(module->buffer + done);

			done += record->size;
			time = record->time;
			emit(context, record);
		}
	}
	return 0;
}

static int module_drain(struct source *source, record_fn *emit, void *context,
			u64 *horizon)
{
	struct module_source *module = to_module(source);
	struct jitprof_watermark watermark = { .size = sizeof(watermark) };
	struct jitprof_stats stats = { .size = sizeof(stats) };

	if (ioctl(module->fd, JITPROF_IOC_WATERMARK, &watermark) ||
	    ioctl(module->fd, JITPROF_IOC_STATS, &stats))
		return fail_session("give a watermark");
	source->counts =
		(struct source_counts){ stats.clamps - module->earlier_clamps,
					stats.largest_clamp, stats.refusals };
	*horizon = watermark.time;

	for (guint i = 0; i < module->rings->len; i++)
		drain_ring(module,
			   &g_array_index(module->rings, struct ring, i), emit,
			   context);

	losses_emit_rest(&module->losses, emit, context);
	return drain_queue(module, emit, context, *horizon);
}

static int module_stop(struct source *source)
{
	struct module_source *module = to_module(source);
	struct jitprof_stats stats = { .size = sizeof(stats) };

	if (request_bare(module, JITPROF_IOC_STOP) ||
	    ioctl(module->fd, JITPROF_IOC_STATS, &stats))
		return fail_session("stop sampling");

	module->losses.total = stats.samples_lost;
	return 0;
}

static bool module_probe(struct source *source, int home,
			 struct jitprof_probe *probe)
{
	return !ioctl(to_module(source)->fd, JITPROF_IOC_PROBE, probe);
}

static void module_close(struct source *source)
{
	struct module_source *module = to_module(source);

	for (guint i = 0; i < module->rings->len; i++) {
		struct ring *ring =
			&g_array_index(module->rings, struct ring, i);

		munmap(ring->cursor, module->page_size);
		munmap(ring->status, module->page_size + module->ring_size);
	}
	if (module->request.flags & JITPROF_COUNTER_CGROUP)
		close(module->request.cgroup);
	close(module->fd);
	g_array_unref(module->rings);
	g_free(module->buffer);
	g_free(module);
}

static const struct source_ops module_ops = {
	.start = module_start,
	.restart = module_restart,
	.wait = module_wait,
	.drain = module_drain,
	.snapshot = module_snapshot,
	.stop = module_stop,
	.probe = module_probe,
	.close = module_close,
};

static int map_ring(struct module_source *module, u32 cpu)
{
	size_t page = module->page_size;
	off_t offset = (off_t)(cpu * (2 * page + module->ring_size));
	struct ring ring;

	ring.status = mmap(NULL, page + module->ring_size, PROT_READ,
			   MAP_SHARED, module->fd, offset + (off_t)page);
	if (ring.status == MAP_FAILED)
		return errno == ENODEV ? 0 : fail_session("map a ring");

	ring.cursor = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_SHARED,
			   module->fd, offset);
	if (ring.cursor == MAP_FAILED) {
		munmap(ring.status, page + module->ring_size);
		return fail_session("map a ring");
	}
	g_array_append_val(module->rings, ring);
	return 0;
}

/* Returns the session's descriptor. */
static int open_session(struct jitprof_session_open *req)
{
	int device = open(JITPROF_DEVICE, O_RDONLY | O_CLOEXEC);
	int fd, err;

	if (device < 0 && errno == ENOENT)
		return fail(
			"jitprof.ko is not loaded; run 'sudo modprobe jitprof' if it is installed or 'sudo insmod jitprof.ko' where it was built, or use --source perf");
	if (device < 0)
		return fail(
			"cannot open %s: %s; run as root, or use --source perf",
			JITPROF_DEVICE, strerror(errno));

	fd = ioctl(device, JITPROF_IOC_SESSION_OPEN, req);
	err = errno;
	close(device);
	errno = err;
	if (fd < 0 && err == EPERM)
		return fail(
			"the module samples only for CAP_SYS_ADMIN, and not under lockdown; run as root, or use --source perf");
	if (fd < 0 && err == EUSERS)
		return fail(
			"the module has reached its limit of %d sessions; end a recording, or use --source perf",
			JITPROF_SESSIONS_MAX);
	return fd < 0 ? fail_session("open a session") : fd;
}

int module_source_open(bool for_stacks, struct source **ret)
{
	struct jitprof_session_open req = {
		.size = sizeof(req),
		.ring_size = for_stacks ? RING_SIZE_FOR_STACKS : RING_SIZE,
		.queue_size = QUEUE_SIZE,
		.max_frames = JITPROF_FRAMES_MAX,
	};
	struct module_source *module;
	int fd = open_session(&req);

	if (fd < 0)
		return -1;

	module = g_new(struct module_source, 1);
	*module = (struct module_source){
		.source = { &module_ops, JOURNAL_SOURCE_MODULE,
			    req.max_frames },
		.fd = fd,
		.page_size = getpagesize(),
		.nr_cpus = req.nr_cpus,
		.ring_size = req.ring_size,
		.rings = g_array_new(FALSE, FALSE, sizeof(struct ring)),
		.buffer_size = BUFFER_SIZE,
		.losses.record_type = JITPROF_RECORD_SAMPLES_LOST,
	};
	module->buffer = g_malloc(module->buffer_size);

	for (u32 cpu = 0; cpu < req.nr_cpus; cpu++) {
		if (map_ring(module, cpu)) {
			module_close(&module->source);
			return -1;
		}
	}
	*ret = &module->source;
	return 0;
}
