// SPDX-License-Identifier: GPL-2.0-only

#include <fcntl.h>
#include <linux/perf_event.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "client.h"

int request(int fd, unsigned long command, void *req)
{
	int ret = ioctl(fd, command, req);

	return ret < 0 ? -errno : ret;
}

int request_bare(int fd, unsigned long command)
{
	struct jitprof_request req = { .size = sizeof(req) };

	return request(fd, command, &req);
}

int device_request(unsigned long command, void *req)
{
	int device = open(JITPROF_DEVICE, O_RDONLY);
	int ret = request(device, command, req);

	close(device);
	return ret;
}

int code_open(void)
{
	struct jitprof_request req = { .size = sizeof(req) };
	int fd = device_request(JITPROF_IOC_CODE_OPEN, &req);

	EXPECT(fd, >=, 0);
	return fd;
}

struct jitprof_load load_request(u64 addr, u32 size, const char *name)
{
	return (struct jitprof_load){
		.size = sizeof(struct jitprof_load),
		.flags = JITPROF_LOAD_NO_BYTES,
		.addr = addr,
		.code_size = size,
		.name = (uintptr_t)name,
		.name_size = strlen(name),
	};
}

u64 code_load(int fd, u64 addr, u32 size, const char *name)
{
	struct jitprof_load req = load_request(addr, size, name);

	EXPECT(request(fd, JITPROF_IOC_LOAD, &req), ==, 0);
	return req.time;
}

u64 code_move(int fd, u64 from, u64 to)
{
	struct jitprof_move req = { sizeof(req), .from = from, .to = to };

	EXPECT(request(fd, JITPROF_IOC_MOVE, &req), ==, 0);
	return req.time;
}

u64 code_unload(int fd, u64 addr)
{
	struct jitprof_unload req = { sizeof(req), .addr = addr };

	EXPECT(request(fd, JITPROF_IOC_UNLOAD, &req), ==, 0);
	return req.time;
}

static void map_ring(struct session *session, u32 cpu)
{
	size_t page = getpagesize(), size = 2 * page + session->ring_size;
	off_t offset = (off_t)(cpu * size);
	struct ring *ring = &session->rings[cpu];
	u8 *all = mmap(NULL, size, PROT_READ, MAP_SHARED, session->fd, offset);

	if (all == MAP_FAILED) {
		EXPECT(errno, ==, ENODEV);
		return;
	}
	ring->status = (const void *)(all + page);
	ring->data = all + 2 * page;
	ring->cursor = mmap(NULL, page, PROT_READ | PROT_WRITE, MAP_SHARED,
			    session->fd, offset);
	EXPECT(ring->cursor, !=, MAP_FAILED);
}

struct session *session_open(u32 ring_size, u32 queue_size)
{
	struct session *session = calloc(1, sizeof(*session));
	struct jitprof_session_open req = {
		.size = sizeof(req),
		.ring_size = MAX(ring_size, (u32)getpagesize()),
		.queue_size = queue_size,
		.max_frames = MAX_FRAMES,
	};

	session->fd = device_request(JITPROF_IOC_SESSION_OPEN, &req);
	if (session->fd == -EPERM)
		skip("the kernel is locked down");
	EXPECT(session->fd, >=, 0);
	session->ring_size = req.ring_size;
	session->nr_cpus = req.nr_cpus < CPUS_MAX ? req.nr_cpus : CPUS_MAX;
	for (u32 cpu = 0; cpu < session->nr_cpus; cpu++)
		map_ring(session, cpu);
	return session;
}

/* A mapping keeps the session open. */
void session_close(struct session *session)
{
	size_t page = getpagesize();

	for (u32 cpu = 0; cpu < session->nr_cpus; cpu++) {
		const struct ring *ring = &session->rings[cpu];

		if (!ring->cursor)
			continue;
		munmap(ring->cursor, page);
		munmap((void *)(ring->data - 2 * page),
		       2 * page + session->ring_size);
	}
	close(session->fd);
	free(session);
}

struct jitprof_counter counter_request(u32 hz)
{
	return (struct jitprof_counter){
		.size = sizeof(struct jitprof_counter),
		.target = gettid(),
		.type = PERF_TYPE_SOFTWARE,
		.config = PERF_COUNT_SW_CPU_CLOCK,
		.period = NSEC_PER_SEC / hz,
	};
}

void session_sample_self(struct session *session, u32 hz)
{
	struct jitprof_counter req = counter_request(hz);

	EXPECT(request(session->fd, JITPROF_IOC_COUNTER, &req), ==, 0);
}

u64 session_watermark(struct session *session)
{
	struct jitprof_watermark req = { .size = sizeof(req) };

	EXPECT(request(session->fd, JITPROF_IOC_WATERMARK, &req), ==, 0);
	return req.time;
}

struct jitprof_stats session_stats(struct session *session)
{
	struct jitprof_stats req = { .size = sizeof(req) };

	EXPECT(request(session->fd, JITPROF_IOC_STATS, &req), ==, 0);
	return req;
}

const void *session_next_sample(struct session *session, u32 cpu)
{
	const struct jitprof_record *record = (void *)session->record;
	struct ring *ring = &session->rings[cpu];
	u64 tail = ring->cursor ? ring->cursor->tail : 0;
	size_t done = 0;

	/* RING-1. Partner: RING-1 in kernel/ring.c. */
	if (!ring->cursor ||
	    tail == __atomic_load_n(&ring->status->head, __ATOMIC_ACQUIRE))
		return NULL;

	do {
		memcpy((u8 *)session->record + done,
		       ring->data + (tail + done) % session->ring_size, 8);
		done += 8;
		EXPECT(record->size, <=, sizeof(session->record));
	} while (done < record->size);

	/* RING-2. Partner: RING-2 in kernel/ring.c. */
	__atomic_store_n(&ring->cursor->tail, tail + done, __ATOMIC_RELEASE);
	return record;
}

const struct jitprof_code_record *session_next_event(struct session *session)
{
	static u64 buffer[(JITPROF_CODE_MAX * 2) / sizeof(u64)];
	const struct jitprof_code_record *code;

	if (session->next == session->size) {
		ssize_t size = read(session->fd, buffer, sizeof(buffer));

		if (size < 0) {
			EXPECT(errno, ==, EAGAIN);
			return NULL;
		}
		session->size = size;
		session->next = 0;
	}
	code = (const void *)((u8 *)buffer + session->next);
	session->next += code->record.size;
	return code;
}

const struct jitprof_code_record *session_next_code(struct session *session)
{
	const struct jitprof_code_record *code;

	do {
		code = session_next_event(session);
	} while (code && code->record.type != JITPROF_RECORD_CODE_LOST &&
		 code->pid != (u32)getpid());
	return code;
}

static const cpu_set_t *first_affinity(void)
{
	static cpu_set_t set;

	if (!CPU_COUNT(&set))
		sched_getaffinity(0, sizeof(set), &set);
	return &set;
}

/* Call it before any pinning. */
int cpus_allowed(void)
{
	return CPU_COUNT(first_affinity());
}

void pin_to(int nth_allowed_cpu)
{
	cpu_set_t one;

	CPU_ZERO(&one);
	for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
		if (CPU_ISSET(cpu, first_affinity()) && !nth_allowed_cpu--)
			CPU_SET(cpu, &one);
	}
	EXPECT(sched_setaffinity(0, sizeof(one), &one), ==, 0);
}

void burn(u64 cpu_ns)
{
	u64 end = clock_ns(CLOCK_THREAD_CPUTIME_ID) + cpu_ns;

	while (clock_ns(CLOCK_THREAD_CPUTIME_ID) < end)
		;
}
