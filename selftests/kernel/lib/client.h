/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_KERNEL_LIB_CLIENT_H
#define JITPROF_KERNEL_LIB_CLIENT_H

#include <errno.h>
#include <linux/jitprof.h>

#include "base/clock.h"
#include "tap.h"

/* The module's interface, used directly and from its header alone. */

#define CPUS_MAX 1024
#define MAX_FRAMES 32

struct ring {
	struct jitprof_ring_cursor *cursor; /* NULL for an absent CPU */
	const struct jitprof_ring_status *status;
	const u8 *data;
};

struct session {
	int fd;
	u32 ring_size;
	u32 nr_cpus;
	struct ring rings[CPUS_MAX];
	u64 record[(1 << 16) / sizeof(u64)]; /* the last one that was read */
	size_t size, next; /* of the code records in it */
};

/* These return a negative errno on failure. */
int request(int fd, unsigned long command, void *req);
int request_bare(int fd, unsigned long command);
int device_request(unsigned long command, void *req);

/* The rest fail the test. */
int code_open(void);
struct jitprof_load load_request(u64 addr, u32 size, const char *name);
u64 code_load(int fd, u64 addr, u32 size, const char *name);
u64 code_move(int fd, u64 from, u64 to);
u64 code_unload(int fd, u64 addr);

struct session *session_open(u32 ring_size, u32 queue_size);
void session_close(struct session *session);
struct jitprof_counter counter_request(u32 hz);
void session_sample_self(struct session *session, u32 hz);
u64 session_watermark(struct session *session);
struct jitprof_stats session_stats(struct session *session);

/* These return NULL when there is no more. The last passes over others' code. */
const void *session_next_sample(struct session *session, u32 cpu);
const struct jitprof_code_record *session_next_event(struct session *session);
const struct jitprof_code_record *session_next_code(struct session *session);

int cpus_allowed(void);
void pin_to(int nth_allowed_cpu);
void burn(u64 cpu_ns);

#endif /* JITPROF_KERNEL_LIB_CLIENT_H */
