/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _JITPROF_RING_H
#define _JITPROF_RING_H

#include <linux/irq_work.h>
#include <linux/wait.h>
#include <asm/local.h>
#include <uapi/linux/jitprof.h>

/*
 * Task, softirq, hardirq, NMI. Faults of a stack walk can be events too, and nest
 * writers up to six deep; those beyond this count as lost.
 */
#define JITPROF_RING_DEPTH 4

/**
 * struct jitprof_ring - the samples of one session on one CPU
 * @state: bytes ever reserved, a multiple of 8, plus the writers in flight
 * @taken: records offered
 * @lost: records dropped
 * @untold: dropped records that the stream has not mentioned yet
 * @size: bytes at @data, a power of two
 * @cursor: the reader's page, which is never trusted; starts the mapped area
 * @status: the page that tells the reader how far to read
 * @data: the records
 * @scratch: room for each nested writer to compose a record
 * @scratch_size: bytes of @scratch per writer
 * @wait: where the reader sleeps
 * @wakeup: wakes it, which a writer in NMI cannot do
 *
 * Only the ring's own CPU writes it.
 */
struct jitprof_ring {
	local_t state;
	local_t taken;
	local_t lost;
	local_t untold;
	unsigned long size;
	struct jitprof_ring_cursor *cursor;
	struct jitprof_ring_status *status;
	u8 *data;
	u8 *scratch;
	size_t scratch_size;
	wait_queue_head_t *wait;
	struct irq_work wakeup;
};

struct jitprof_ring *jitprof_ring_create(int cpu, size_t size,
					 size_t record_max,
					 wait_queue_head_t *wait);
void jitprof_ring_destroy(struct jitprof_ring *ring);

void *jitprof_ring_begin(struct jitprof_ring *ring);
void jitprof_ring_write(struct jitprof_ring *ring, struct jitprof_record *rec,
			const void __user *tail, u32 tail_size);
void jitprof_ring_end(struct jitprof_ring *ring);

int jitprof_ring_wait_writers(struct jitprof_ring *ring);
bool jitprof_ring_wants_reader(const struct jitprof_ring *ring);
int jitprof_ring_mmap(struct jitprof_ring *ring, struct vm_area_struct *vma,
		      unsigned long pgoff);

static inline unsigned long jitprof_ring_pages(size_t size)
{
	return 2 + (size >> PAGE_SHIFT);
}

#endif /* _JITPROF_RING_H */
