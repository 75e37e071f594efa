// SPDX-License-Identifier: GPL-2.0-only
/*
 * Code events on their way to the sessions.
 *
 * An event is stamped and appended to every queue under one lock, so queues are
 * sorted, and a stamp taken under that lock is a watermark for them all. Events
 * share one copy of their region's data, made before the lock is taken, and a
 * full queue drops, so whoever registers code never waits for a reader.
 */

#include <linux/pid.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "clock.h"
#include "queue.h"
#include "quota.h"
#include "region.h"

#define CREATE_TRACE_POINTS
#include "trace.h"

struct event {
	struct list_head node;
	struct jitprof_lost_record gap; /* dropped just before this event */
	struct jitprof_region *region; /* NULL if the record has no data */
	struct jitprof_code_record code;
};

static DEFINE_SPINLOCK(queues_lock);
static LIST_HEAD(queues);
static unsigned int nr_queues;

/* Subscribes @queue. @pid_ns and @wait must outlive it. */
int jitprof_queue_init(struct jitprof_queue *queue, size_t limit,
		       struct pid_namespace *pid_ns, wait_queue_head_t *wait)
{
	int ret = 0;

	*queue = (struct jitprof_queue){
		.limit = limit,
		.pid_ns = pid_ns,
		.wait = wait,
	};
	INIT_LIST_HEAD(&queue->events);
	mutex_init(&queue->read_lock);

	spin_lock(&queues_lock);
	/* A session samples only while it has a queue, so nobody is stamping. */
	if (list_empty(&queues))
		jitprof_clock_reset();
	if (nr_queues < JITPROF_SESSIONS_MAX) {
		list_add(&queue->node, &queues);
		nr_queues++;
	} else {
		ret = -EUSERS;
	}
	spin_unlock(&queues_lock);
	return ret;
}

static void free_event(struct event *event)
{
	if (event->region)
		jitprof_region_put(event->region);
	kfree(event);
}

void jitprof_queue_exit(struct jitprof_queue *queue)
{
	struct event *event, *next;

	spin_lock(&queues_lock);
	list_del(&queue->node);
	nr_queues--;
	spin_unlock(&queues_lock);

	list_for_each_entry_safe(event, next, &queue->events, node) {
		free_event(event);
		cond_resched();
	}
	mutex_destroy(&queue->read_lock);
}

/* queues_lock does not disable preemption under PREEMPT_RT. */
static u64 stamp(void)
{
	u64 time;

	lockdep_assert_held(&queues_lock);
	preempt_disable();
	time = jitprof_clock_stamp();
	preempt_enable();
	return time;
}

static void describe(struct jitprof_code_record *code,
		     enum jitprof_record_type type,
		     const struct jitprof_region *region, u64 time)
{
	*code = (struct jitprof_code_record){
		.record = { .type = type, .size = sizeof(*code), .time = time },
		.id = region->id,
		.addr = region->addr,
		/* The clock may have been reset since the region was placed. */
		.since = min(region->since, time),
		.code_size = region->code_size,
	};

	if (type != JITPROF_RECORD_UNLOAD) {
		code->record.size += jitprof_region_data_size(region);
		code->notes_size = region->notes_size;
		code->name_size = region->name_size;
		code->bytes_size = region->bytes_size;
	}
}

static size_t footprint(const struct jitprof_code_record *code)
{
	return sizeof(struct event) + code->record.size - sizeof(*code);
}

static void append(struct jitprof_queue *queue, struct event *event,
		   const struct jitprof_code_record *code,
		   struct jitprof_region *region)
{
	lockdep_assert_held(&queues_lock);

	event->code = *code;
	event->gap = queue->gap;
	queue->gap.count = 0;
	event->region = NULL;
	if (code->record.size > sizeof(*code)) {
		refcount_inc(&region->ref);
		event->region = region;
	}
	list_add_tail(&event->node, &queue->events);
}

static void drop(struct jitprof_queue *queue,
		 const struct jitprof_code_record *code)
{
	struct jitprof_lost_record *gap = &queue->gap;

	if (!gap->count++) {
		gap->record.type = JITPROF_RECORD_CODE_LOST;
		gap->record.size = sizeof(*gap);
		gap->record.time = code->record.time;
		gap->pid = code->pid;
		wake_up_all(queue->wait);
	} else if (gap->pid != code->pid) {
		gap->pid = 0;
	}
	queue->lost++;
}

static bool is_filling(const struct jitprof_queue *queue)
{
	return queue->bytes > queue->limit / 4;
}

/*
 * A running vote, by bytes, finds the user who has queued most of them. The last
 * quarter is kept for the others, so one user cannot drop all their events.
 */
static bool has_room(struct jitprof_queue *queue, kuid_t user, size_t size)
{
	size_t lead = min(queue->lead, queue->bytes);
	bool led = uid_eq(user, queue->leader), leads = led || size > lead;

	if (queue->bytes + size > queue->limit - (leads ? queue->limit / 4 : 0))
		return false;
	if (leads) {
		queue->leader = user;
		queue->lead = led ? lead + size : size - lead;
	} else {
		queue->lead = lead - size;
	}
	return true;
}

static void offer(struct jitprof_queue *queue,
		  const struct jitprof_code_record *code,
		  struct jitprof_region *region)
{
	bool was_filling = is_filling(queue);
	struct event *event = NULL;

	if (has_room(queue, jitprof_quota_user(), footprint(code)))
		event = kmalloc(sizeof(*event), GFP_NOWAIT | __GFP_NOWARN);
	if (!event) {
		drop(queue, code);
		return;
	}

	append(queue, event, code, region);
	queue->bytes += footprint(code);
	if (!was_filling && is_filling(queue))
		wake_up_all(queue->wait);
}

/*
 * Tells every session what has just happened to @region of @process, and
 * returns the event's stamp. The caller holds the lock of the region's owner.
 */
u64 jitprof_queue_announce(enum jitprof_record_type type,
			   struct jitprof_region *region, struct pid *process)
{
	struct jitprof_region *copy = NULL;
	struct pid *thread = process;
	struct jitprof_code_record code;
	struct jitprof_queue *queue;
	u64 time;

	if (task_tgid(current) == process)
		thread = task_pid(current);
	/* Without a copy, as when a session has just come, the region serves. */
	if (type != JITPROF_RECORD_UNLOAD && !list_empty(&queues))
		copy = jitprof_region_copy(region);

	spin_lock(&queues_lock);
	time = stamp();
	if (type != JITPROF_RECORD_UNLOAD)
		region->since = time;
	describe(&code, type, region, time);

	list_for_each_entry(queue, &queues, node) {
		code.pid = pid_nr_ns(process, queue->pid_ns);
		code.tid = pid_nr_ns(thread, queue->pid_ns);
		if (code.pid)
			offer(queue, &code, copy ?: region);
	}
	spin_unlock(&queues_lock);

	if (type == JITPROF_RECORD_LOAD)
		trace_jitprof_load(region, process, time);
	else if (type == JITPROF_RECORD_MOVE)
		trace_jitprof_move(region, process, time);
	else
		trace_jitprof_unload(region, process, time);

	if (copy)
		jitprof_region_put(copy);
	return time;
}

/* Adds one region of a snapshot. The caller holds the lock of its owner. */
int jitprof_queue_add_present(struct jitprof_queue *queue,
			      struct jitprof_region *region,
			      struct pid *process)
{
	pid_t pid = pid_nr_ns(process, queue->pid_ns);
	struct jitprof_code_record code;
	struct event *event;

	if (!pid)
		return 0;

	/* Not accounted: the owner must not wait on the reader's cgroup. */
	event = kmalloc(sizeof(*event), GFP_KERNEL);
	if (!event)
		return -ENOMEM;

	spin_lock(&queues_lock);
	describe(&code, JITPROF_RECORD_PRESENT, region, stamp());
	code.pid = pid;
	code.tid = pid;
	append(queue, event, &code, region);
	if (!queue->snapshot_events++)
		wake_up_all(queue->wait);
	spin_unlock(&queues_lock);
	return 0;
}

/* Returns a stamp such that every earlier code event is queued or counted. */
u64 jitprof_queue_watermark(void)
{
	u64 time;

	spin_lock(&queues_lock);
	time = stamp();
	spin_unlock(&queues_lock);
	return time;
}

static ssize_t read_event(struct jitprof_queue *queue, struct event *event,
			  char __user *buf, size_t size)
{
	const struct jitprof_code_record *code = &event->code;
	size_t total = code->record.size;

	if (size < total)
		return -EMSGSIZE;
	if (copy_to_user(buf, code, sizeof(*code)))
		return -EFAULT;
	if (event->region &&
	    copy_to_user(buf + sizeof(*code), event->region->data,
			 total - sizeof(*code)))
		return -EFAULT;

	spin_lock(&queues_lock);
	list_del(&event->node);
	if (code->record.type == JITPROF_RECORD_PRESENT)
		queue->snapshot_events--;
	else
		queue->bytes -= footprint(code);
	spin_unlock(&queues_lock);

	free_event(event);
	return total;
}

/* A record leaves the queue only once it is copied, so a fault loses none. */
static ssize_t read_record(struct jitprof_queue *queue, char __user *buf,
			   size_t size)
{
	struct jitprof_lost_record *gap;
	struct event *event;

	lockdep_assert_held(&queue->read_lock);

	spin_lock(&queues_lock);
	event = list_first_entry_or_null(&queue->events, struct event, node);
	if (!queue->untold.count) {
		gap = event ? &event->gap : &queue->gap;
		queue->untold = *gap;
		gap->count = 0;
	}
	spin_unlock(&queues_lock);

	if (!queue->untold.count)
		return event ? read_event(queue, event, buf, size) : -EAGAIN;

	if (size < sizeof(queue->untold))
		return -EMSGSIZE;
	if (copy_to_user(buf, &queue->untold, sizeof(queue->untold)))
		return -EFAULT;
	queue->untold.count = 0;
	return sizeof(queue->untold);
}

ssize_t jitprof_queue_read(struct jitprof_queue *queue, char __user *buf,
			   size_t size)
{
	ssize_t ret, done = 0;

	if (mutex_lock_interruptible(&queue->read_lock))
		return -ERESTARTSYS;
	while ((ret = read_record(queue, buf + done, size - done)) > 0) {
		done += ret;
		/* Writers that keep pace must not hold the reader here. */
		if (done >= SZ_256K)
			break;
		cond_resched();
	}
	mutex_unlock(&queue->read_lock);
	return done ?: ret;
}

bool jitprof_queue_wants_reader(struct jitprof_queue *queue)
{
	bool wants;

	spin_lock(&queues_lock);
	wants = is_filling(queue) || queue->snapshot_events || queue->gap.count;
	spin_unlock(&queues_lock);
	return wants;
}

bool jitprof_queue_has_snapshot(struct jitprof_queue *queue)
{
	bool unread;

	spin_lock(&queues_lock);
	unread = queue->snapshot_events;
	spin_unlock(&queues_lock);
	return unread;
}

u64 jitprof_queue_lost(struct jitprof_queue *queue)
{
	u64 lost;

	spin_lock(&queues_lock);
	lost = queue->lost;
	spin_unlock(&queues_lock);
	return lost;
}
