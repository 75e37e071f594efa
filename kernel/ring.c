// SPDX-License-Identifier: GPL-2.0-only
/*
 * A per-CPU ring that is sorted by construction.
 *
 * A writer can be interrupted by another at any point, but never migrates. It
 * reads the head, takes a stamp, and claims its space only if the head has not
 * moved since; otherwise it stamps again. So stamps rise with position.
 *
 * The head and the count of writers share one word. The outermost writer
 * publishes the head and leaves with an exchange that fails if a nested writer
 * has added more. So a count of zero means that all is published, which is what
 * the watermark waits for.
 *
 *   writer                               reader
 *
 *   load-acquire tail      RING-2        load-acquire head      RING-1
 *   store the record                     load the record
 *   store-release head     RING-1        store-release tail     RING-2
 *
 *   writer                               watermark
 *
 *   writers++                            raise the floor
 *   full barrier           MARK-1        full barrier           MARK-1
 *   load the floor                       wait for writers == 0
 *   ...publish...                        read barrier           MARK-2
 *   write barrier          MARK-2
 *   writers--
 *
 * By MARK-1, a writer is either waited for, or stamped after the watermark. Its
 * barriers are those in jitprof_clock_stamp().
 */

#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>

#include "arch.h"
#include "clock.h"
#include "compat.h"
#include "ring.h"

#define WRITERS_MASK 7UL

static void wake_reader(struct irq_work *work)
{
	wake_up_all(container_of(work, struct jitprof_ring, wakeup)->wait);
}

struct jitprof_ring *jitprof_ring_create(int cpu, size_t size,
					 size_t record_max,
					 wait_queue_head_t *wait)
{
	int node = cpu_to_node(cpu);
	struct jitprof_ring *ring;
	void *area;

	ring = kzalloc_node(sizeof(*ring), GFP_KERNEL_ACCOUNT, node);
	if (!ring)
		return NULL;

	ring->size = size;
	ring->scratch_size = record_max;
	ring->wait = wait;
	init_irq_work(&ring->wakeup, wake_reader);

	ring->scratch = kvzalloc_node(JITPROF_RING_DEPTH * record_max,
				      GFP_KERNEL_ACCOUNT, node);
	area = vmalloc_user(jitprof_ring_pages(size) << PAGE_SHIFT);
	ring->cursor = area;
	if (!area || !ring->scratch) {
		jitprof_ring_destroy(ring);
		return NULL;
	}
	ring->status = area + PAGE_SIZE;
	ring->data = area + 2 * PAGE_SIZE;
	return ring;
}

/* No writer may be left; the last one's wake-up may still be pending. */
void jitprof_ring_destroy(struct jitprof_ring *ring)
{
	irq_work_sync(&ring->wakeup);
	vfree(ring->cursor);
	kvfree(ring->scratch);
	kfree(ring);
}

/*
 * Enters the ring to write one record, on the ring's CPU with preemption off.
 * Returns room to compose it in, or NULL, having counted it as lost. Either way
 * jitprof_ring_end() must follow.
 */
void *jitprof_ring_begin(struct jitprof_ring *ring)
{
	unsigned long depth = local_inc_return(&ring->state) & WRITERS_MASK;

	local_inc(&ring->taken);
	if (likely(depth <= JITPROF_RING_DEPTH))
		return ring->scratch + (depth - 1) * ring->scratch_size;

	local_inc(&ring->lost);
	local_inc(&ring->untold);
	return NULL;
}

static bool reserve(struct jitprof_ring *ring, size_t size, u64 *pos, u64 *time)
{
	unsigned long state;
	u64 used;

	do {
		state = local_read(&ring->state);
		*pos = state & ~WRITERS_MASK;

		/* RING-2: the reader is done. Partner: RING-2 in the reader. */
		used = *pos - smp_load_acquire(&ring->cursor->tail);
		if (used > ring->size || size > ring->size - used)
			return false;

		*time = jitprof_clock_stamp();
	} while (local_cmpxchg(&ring->state, state, state + size) != state);

	if (used < ring->size / 4 && used + size >= ring->size / 4)
		irq_work_queue(&ring->wakeup);
	return true;
}

static void copy_in(struct jitprof_ring *ring, u64 pos, const void *src,
		    size_t size)
{
	size_t offset = pos & (ring->size - 1);
	size_t first = min_t(size_t, size, ring->size - offset);

	memcpy(ring->data + offset, src, first);
	memcpy(ring->data, src + first, size - first);
}

/* A page that is not resident reads as zeros. */
static void copy_or_clear(u8 *dst, const void __user *src, size_t size)
{
	size_t done, step, left;

	for (done = 0; done < size; done += step) {
		step = min_t(size_t, size - done,
			     PAGE_SIZE - offset_in_page(src + done));
		left = jitprof_read_user(dst + done, src + done, step);
		memset(dst + done + step - left, 0, left);
	}
}

static void copy_in_user(struct jitprof_ring *ring, u64 pos,
			 const void __user *src, size_t size)
{
	size_t offset = pos & (ring->size - 1);
	size_t first = min_t(size_t, size, ring->size - offset);

	copy_or_clear(ring->data + offset, src, first);
	copy_or_clear(ring->data, src + first, size - first);
}

/*
 * Stamps and appends @rec, whose size is a multiple of 8, or drops it. Its last
 * @tail_size bytes are not in it, but at @tail.
 */
void jitprof_ring_write(struct jitprof_ring *ring, struct jitprof_record *rec,
			const void __user *tail, u32 tail_size)
{
	struct jitprof_lost_record lost = {
		.record.type = JITPROF_RECORD_SAMPLES_LOST,
	};
	u64 pos;

	if (unlikely(local_read(&ring->untold)))
		lost.count = local_xchg(&ring->untold, 0);
	if (unlikely(lost.count))
		lost.record.size = sizeof(lost);

	if (!reserve(ring, lost.record.size + rec->size, &pos, &rec->time)) {
		local_inc(&ring->lost);
		local_add(lost.count + 1, &ring->untold);
		return;
	}

	if (unlikely(lost.count)) {
		lost.record.time = rec->time;
		copy_in(ring, pos, &lost, sizeof(lost));
	}
	pos += lost.record.size;
	copy_in(ring, pos, rec, rec->size - tail_size);
	if (tail_size)
		copy_in_user(ring, pos + rec->size - tail_size, tail,
			     tail_size);
}

void jitprof_ring_end(struct jitprof_ring *ring)
{
	unsigned long state;

	do {
		state = local_read(&ring->state);
		if ((state & WRITERS_MASK) == 1) {
			/* RING-1: all whole. Partner: RING-1 in the reader. */
			smp_store_release(&ring->status->head, state - 1);
			/* MARK-2. Partner: jitprof_ring_wait_writers(). */
			smp_wmb();
		}
	} while (local_cmpxchg(&ring->state, state, state - 1) != state);
}

/*
 * Called after taking a stamp: on success, all records with a smaller one are
 * published. Writers cannot sleep, so this is long only if their CPU stalls.
 */
int jitprof_ring_wait_writers(struct jitprof_ring *ring)
{
	while (local_read(&ring->state) & WRITERS_MASK) {
		if (fatal_signal_pending(current))
			return -EINTR;
		cond_resched();
		cpu_relax();
	}
	/* MARK-2: the head is read later. Partner: jitprof_ring_end(). */
	smp_rmb();
	return 0;
}

bool jitprof_ring_wants_reader(const struct jitprof_ring *ring)
{
	return READ_ONCE(ring->status->head) - READ_ONCE(ring->cursor->tail) >=
	       ring->size / 4;
}

int jitprof_ring_mmap(struct jitprof_ring *ring, struct vm_area_struct *vma,
		      unsigned long pgoff)
{
	if (!(vma->vm_flags & VM_MAYSHARE))
		return -EINVAL;

	if (pgoff || vma_pages(vma) > 1) {
		if (vma->vm_flags & VM_WRITE)
			return -EPERM;
		jitprof_vm_flags_clear(vma, VM_MAYWRITE);
	}
	return remap_vmalloc_range(vma, ring->cursor, pgoff);
}
