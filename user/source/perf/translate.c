// SPDX-License-Identifier: GPL-2.0-only

#include <perf/event.h>
#include <sys/sysmacros.h>

#include "journal/record.h"
#include "source/perf/translate.h"
#include "unwind/frame.h"

#define CONTROL_BLOCK_ALIGNMENT 64

/* Takes the addresses up to the next mark of a context, or to the end of the chain. */
static struct cursor take_addresses(struct cursor *callchain)
{
	size_t size = 0;
	u64 ip;

	for (; size + sizeof(ip) <= callchain->left; size += sizeof(ip)) {
		memcpy(&ip, callchain->pos + size, sizeof(ip));
		if (ip >= PERF_CONTEXT_MAX)
			break;
	}
	return (struct cursor){ size ? cursor_take(callchain, size) : NULL,
				size };
}

/* A guest's or a hypervisor's addresses mean nothing in the host's map. */
static void add_frames(struct jitprof_sample_record *sample,
		       const struct perf_event_header *event,
		       const struct perf_fields *fields)
{
	u16 mode = event->misc & PERF_RECORD_MISC_CPUMODE_MASK;
	struct cursor callchain = fields->callchain;
	u64 part = PERF_CONTEXT_USER;
	u32 count = 0, in_kernel = 0;

	do {
		struct cursor ips = take_addresses(&callchain);
		u32 more =
			MIN(ips.left / sizeof(u64), JITPROF_FRAMES_MAX - count);

		if (!more ||
		    (part != PERF_CONTEXT_USER && part != PERF_CONTEXT_KERNEL))
			continue;
		memcpy(sample->ips + count, ips.pos, more * sizeof(u64));
		if (part == PERF_CONTEXT_KERNEL && in_kernel == count)
			in_kernel += more;
		count += more;
	} while (cursor_read(&callchain, &part, sizeof(part)));
	if (!count && fields->ip &&
	    (mode == PERF_RECORD_MISC_KERNEL ||
	     mode == PERF_RECORD_MISC_USER)) {
		in_kernel = mode == PERF_RECORD_MISC_KERNEL;
		sample->ips[count++] = fields->ip;
	}
	sample->nr_kernel = in_kernel;
	sample->nr_user = count - in_kernel;
}

/*
 * perf leaves the link register out of its chains. @first is the index at which this chain begins.
 */
static bool add_link(struct jitprof_sample_record *sample, u32 first,
		     u16 *count, u64 link)
{
	u32 all = sample->nr_kernel + sample->nr_user;
	u64 *slot = sample->ips + first + 1;

	/* The top bit tells the kernel's addresses from the user's. */
	if (!link || !*count || all == JITPROF_FRAMES_MAX ||
	    (link ^ slot[-1]) >> 63 || link >= PERF_CONTEXT_MAX)
		return false;
	memmove(slot + 1, slot, (all - first - 1) * sizeof(*slot));
	*slot = link;
	++*count;
	return true;
}

/*
 * On arm64, perf repeats the first address of an event that the kernel raises by a call. The repeat
 * is flagged as a link register, and so is dropped later.
 */
static bool begins_twice(const struct jitprof_sample_record *sample)
{
	return UNWIND_HAS_LINK && sample->nr_kernel > 1 &&
	       sample->ips[0] == sample->ips[1];
}

/*
 * perf copies on into whatever follows a thread's stack. On x86-64, glibc puts the
 * thread's control block there, whose first and third words are its own address.
 */
static u32 bytes_in_use(struct cursor copy, u64 sp)
{
	u64 words[3];

	if (UNWIND_MACHINE != EM_X86_64 || copy.left < sizeof(words))
		return copy.left;
	for (u64 at = -sp % CONTROL_BLOCK_ALIGNMENT;
	     at <= copy.left - sizeof(words); at += CONTROL_BLOCK_ALIGNMENT) {
		memcpy(words, copy.pos + at, sizeof(*words));
		if (*words != sp + at)
			continue;
		memcpy(words, copy.pos + at, sizeof(words));
		if (words[2] == words[0] && words[1] && words[1] != words[0])
			return at & ~7ULL;
	}
	return copy.left;
}

static void add_stack(struct jitprof_sample_record *sample,
		      const struct perf_fields *fields)
{
	struct jitprof_stack *stack =
		(void *)((u8 *)sample + sample->record.size);
	struct cursor regs = fields->regs;

	*stack = (struct jitprof_stack){ 0 };
	for (u64 left = fields->regs_mask, nth = 0; left; left &= left - 1) {
		u64 value = 0;

		cursor_read(&regs, &value, sizeof(value));
		if (left & -left & UNWIND_PERF_REGS)
			stack->regs[unwind_perf_register(nth++)] = value;
	}
	stack->size = bytes_in_use(fields->stack, stack->regs[UNWIND_SP]);
	memcpy(stack->data, fields->stack.pos, stack->size);
	sample->flags |= JITPROF_SAMPLE_STACK;
	sample->record.size += sizeof(*stack) + stack->size;
}

static void emit_sample(const struct perf_event_header *event,
			const struct perf_fields *fields, record_fn *emit,
			void *context)
{
	/* The parts of variable size all come from one perf record, whose size has 16 bits. */
	u64 words[(sizeof(struct jitprof_sample_record) +
		   sizeof(struct jitprof_stack) + UINT16_MAX) /
			  8 +
		  2];
	struct jitprof_sample_record *sample = (void *)words;
	struct jitprof_raw *raw;

	*sample = (struct jitprof_sample_record){
		.record = { JITPROF_RECORD_SAMPLE, .time = fields->time },
		.pid = fields->pid,
		.tid = fields->tid,
		.cpu = fields->cpu,
		.tag = fields->index,
		.period = fields->period,
	};
	add_frames(sample, event, fields);
	if (fields->lacks_user_frames && !sample->nr_user)
		sample->flags |= JOURNAL_SAMPLE_USER_LOST;
	if (add_link(sample, 0, &sample->nr_kernel, fields->link) ||
	    begins_twice(sample))
		sample->flags |= JITPROF_SAMPLE_KERNEL_LINK;
	if (add_link(sample, sample->nr_kernel, &sample->nr_user,
		     fields->user_link))
		sample->flags |= JITPROF_SAMPLE_USER_LINK;
	raw = (void *)(sample->ips + sample->nr_kernel + sample->nr_user);
	sample->record.size = (u8 *)raw - (u8 *)sample;

	if (fields->raw.left) {
		u32 size = MIN(fields->raw.left, JITPROF_RAW_MAX);

		sample->flags |= JITPROF_SAMPLE_RAW;
		sample->record.size += ALIGN8(sizeof(*raw) + size);
		words[sample->record.size / 8 - 1] = 0;
		raw->size = size;
		memcpy(raw->data, fields->raw.pos, size);
	}
	if (fields->regs.left)
		add_stack(sample, fields);
	emit(context, &sample->record);
}

/* PERF_RECORD_MMAP has the first fields of PERF_RECORD_MMAP2, and then its path. */
static void *decode_mmap(const struct perf_record_mmap2 *event, u64 time)
{
	struct journal_mmap map = {
		.record = RECORD_HEAD(map, JOURNAL_MMAP, time),
		.pid = event->pid,
		.start = event->start,
		.size = event->len,
		.offset = event->pgoff,
	};

	if (event->header.misc & PERF_RECORD_MISC_MMAP_DATA ||
	    map.start + map.size <= map.start)
		return NULL;
	if (event->header.type == PERF_RECORD_MMAP)
		return record_with_text(
			&map, sizeof(map),
			((const struct perf_record_mmap *)event)->filename);
	if (!(event->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID)) {
		map.device = makedev(event->maj, event->min);
		map.inode = event->ino;
	}
	return record_with_text(&map, sizeof(map), event->filename);
}

static void *decode_comm(const struct perf_record_comm *event, u64 time)
{
	struct journal_comm comm = {
		.record = RECORD_HEAD(comm, JOURNAL_COMM, time),
		.pid = event->pid,
		.tid = event->tid,
	};

	if (event->header.misc & PERF_RECORD_MISC_COMM_EXEC)
		comm.flags = JOURNAL_COMM_EXEC;
	return record_with_text(&comm, sizeof(comm), event->comm);
}

static void *decode_fork(const struct perf_record_fork *event, u64 time)
{
	struct journal_fork fork = {
		.record = RECORD_HEAD(fork, JOURNAL_FORK, time),
		.pid = event->pid,
		.tid = event->tid,
		.parent_pid = event->ppid,
		.parent_tid = event->ptid,
	};

	return g_memdup2(&fork, sizeof(fork));
}

static void *decode_exit(const struct perf_record_fork *event, u64 time)
{
	struct journal_task task = {
		.record = RECORD_HEAD(task, JOURNAL_EXIT, time),
		.pid = event->pid,
		.tid = event->tid,
	};

	return g_memdup2(&task, sizeof(task));
}

/* Both tasks of a context switch have a record of their own. The idle task's record is dropped. */
static void *decode_switch(const struct perf_event_header *event,
			   const struct perf_fields *fields)
{
	struct journal_switch change = {
		.record = RECORD_HEAD(change, JOURNAL_SWITCH, fields->time),
		.pid = fields->pid,
		.tid = fields->tid,
	};

	if (event->misc & PERF_RECORD_MISC_SWITCH_OUT)
		change.kind =
			event->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ?
				JOURNAL_SWITCH_PREEMPTED :
				JOURNAL_SWITCH_BLOCKED;
	return change.tid ? g_memdup2(&change, sizeof(change)) : NULL;
}

static void *decode_throttle(u64 time)
{
	struct jitprof_lost_record pause = {
		.record = RECORD_HEAD(pause, JOURNAL_THROTTLED, time),
		.count = 1,
	};

	return g_memdup2(&pause, sizeof(pause));
}

static void *decode(const struct perf_event_header *event,
		    const struct perf_fields *fields)
{
	switch (event->type) {
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		return decode_mmap((const void *)event, fields->time);
	case PERF_RECORD_COMM:
		return decode_comm((const void *)event, fields->time);
	case PERF_RECORD_FORK:
		return decode_fork((const void *)event, fields->time);
	case PERF_RECORD_EXIT:
		return decode_exit((const void *)event, fields->time);
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return decode_switch(event, fields);
	case PERF_RECORD_THROTTLE:
		return decode_throttle(fields->time);
	default:
		return NULL;
	}
}

void perf_translate(const struct perf_event_header *event,
		    const struct perf_fields *fields, record_fn *emit,
		    void *context)
{
	g_autofree struct jitprof_record *record = decode(event, fields);

	if (event->type == PERF_RECORD_SAMPLE)
		emit_sample(event, fields, emit, context);
	else if (record)
		emit(context, record);
}
