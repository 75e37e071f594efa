/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _JITPROF_QUEUE_H
#define _JITPROF_QUEUE_H

#include <linux/list.h>
#include <linux/mutex.h>
#include <linux/uidgid.h>
#include <linux/wait.h>
#include <uapi/linux/jitprof.h>

struct jitprof_region;
struct pid;
struct pid_namespace;

/**
 * struct jitprof_queue - a session's unread code events, sorted
 * @node: in the list of all queues
 * @events: the events, oldest first
 * @bytes: memory that they hold, not counting a snapshot's
 * @limit: the most that @bytes may be
 * @snapshot_events: how many of them belong to a snapshot
 * @leader: the user who has queued the most, if any has
 * @lead: by how many bytes
 * @gap: the events dropped since the last in @events
 * @lost: all events ever dropped
 * @pid_ns: the namespace of the ids in events
 * @wait: where the reader sleeps
 * @read_lock: makes one reader at a time the only remover of events
 * @untold: a gap that the reader has taken but not yet copied
 *
 * One lock in queue.c guards the rest of all queues.
 */
struct jitprof_queue {
	struct list_head node;
	struct list_head events;
	size_t bytes;
	size_t limit;
	size_t snapshot_events;
	kuid_t leader;
	u64 lead;
	struct jitprof_lost_record gap;
	u64 lost;
	struct pid_namespace *pid_ns;
	wait_queue_head_t *wait;
	struct mutex read_lock; /* guards @untold */
	struct jitprof_lost_record untold;
};

int jitprof_queue_init(struct jitprof_queue *queue, size_t limit,
		       struct pid_namespace *pid_ns, wait_queue_head_t *wait);
void jitprof_queue_exit(struct jitprof_queue *queue);

u64 jitprof_queue_announce(enum jitprof_record_type type,
			   struct jitprof_region *region, struct pid *process);
int jitprof_queue_add_present(struct jitprof_queue *queue,
			      struct jitprof_region *region,
			      struct pid *process);
u64 jitprof_queue_watermark(void);

ssize_t jitprof_queue_read(struct jitprof_queue *queue, char __user *buf,
			   size_t size);
bool jitprof_queue_wants_reader(struct jitprof_queue *queue);
bool jitprof_queue_has_snapshot(struct jitprof_queue *queue);
u64 jitprof_queue_lost(struct jitprof_queue *queue);

#endif /* _JITPROF_QUEUE_H */
