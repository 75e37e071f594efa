// SPDX-License-Identifier: GPL-2.0-only
/*
 * A code descriptor: the regions of one address space.
 *
 * Lock order: snapshot_lock; owners_lock or an owner's lock; the
 * lock of the queues. User memory is never touched under any of them, and a
 * snapshot holds an owner's lock for one region at a time.
 */

#include <linux/anon_inodes.h>
#include <linux/fs.h>
#include <linux/module.h>
#include <linux/range.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "owner.h"
#include "queue.h"
#include "quota.h"
#include "region.h"
#include "request.h"

/* An owner may be all that keeps an mm_struct, with its top page table. */
#define OWNER_CHARGE (4 * PAGE_SIZE)

struct owner {
	struct list_head node;
	unsigned int users; /* the file, and snapshots; under owners_lock */
	struct mm_struct *mm;
	struct pid *process;
	struct jitprof_quota *quota;
	struct mutex lock; /* guards the rest, and orders the events */
	struct rb_root regions; /* no two overlap */
	/* Each is in one of these. A snapshot makes all due, then tells of them. */
	struct list_head due;
	struct list_head told;
};

static DEFINE_MUTEX(snapshot_lock); /* one at a time */
static DEFINE_MUTEX(owners_lock);
static LIST_HEAD(owners);

static struct jitprof_region *to_region(const struct rb_node *node)
{
	return rb_entry_safe(node, struct jitprof_region, node);
}

static int compare_range(const void *key, const struct rb_node *node)
{
	const struct jitprof_region *region = to_region(node);
	const struct range *range = key;

	if (range->end < region->addr)
		return -1;
	return range->start >= region->addr + region->code_size;
}

static bool is_below(struct rb_node *a, const struct rb_node *b)
{
	return to_region(a)->addr < to_region(b)->addr;
}

static struct jitprof_region *any_in(struct owner *owner, u64 first, u64 last)
{
	struct range range = { first, last };

	lockdep_assert_held(&owner->lock);
	return to_region(rb_find(&range, &owner->regions, compare_range));
}

static struct jitprof_region *starting_at(struct owner *owner, u64 addr)
{
	struct jitprof_region *region = any_in(owner, addr, addr);

	return region && region->addr == addr ? region : NULL;
}

static bool in_user_space(u64 addr, u32 size)
{
	return addr <= TASK_SIZE_MAX - size;
}

static void take_out(struct owner *owner, struct jitprof_region *region)
{
	rb_erase(&region->node, &owner->regions);
	list_del(&region->turn);
}

static u64 unload(struct owner *owner, struct jitprof_region *region)
{
	u64 time;

	take_out(owner, region);
	time = jitprof_queue_announce(JITPROF_RECORD_UNLOAD, region,
				      owner->process);
	jitprof_region_retire(region, owner->quota);
	return time;
}

static void evict(struct owner *owner, u64 first, u64 last)
{
	struct jitprof_region *region;

	while ((region = any_in(owner, first, last))) {
		unload(owner, region);
		cond_resched();
	}
}

static u64 place(struct owner *owner, struct jitprof_region *region, u64 addr,
		 enum jitprof_record_type why)
{
	evict(owner, addr, addr + region->code_size - 1);
	region->addr = addr;
	rb_add(&region->node, &owner->regions, is_below);
	list_add_tail(&region->turn, &owner->told);
	return jitprof_queue_announce(why, region, owner->process);
}

/* The code is there whether or not we have room for it, so what it covers is not. */
static int refuse(struct owner *owner, const struct jitprof_load *req, int err)
{
	if (err == -EDQUOT || err == -ENOSPC || err == -ENOBUFS ||
	    err == -EAGAIN || err == -ENOMEM) {
		mutex_lock(&owner->lock);
		evict(owner, req->addr, req->addr + req->code_size - 1);
		mutex_unlock(&owner->lock);
	}
	return err;
}

static int ioctl_load(struct owner *owner, struct jitprof_load __user *arg)
{
	struct jitprof_region *region;
	struct jitprof_load req;
	int ret;

	ret = jitprof_request_get(&req, sizeof(req), arg,
				  JITPROF_LOAD_NO_BYTES);
	if (ret)
		return ret;
	if (!in_user_space(req.addr, req.code_size))
		return -EINVAL;

	region = jitprof_region_create(&req, owner->quota);
	if (IS_ERR(region))
		return refuse(owner, &req, PTR_ERR(region));

	mutex_lock(&owner->lock);
	req.time = place(owner, region, req.addr, JITPROF_RECORD_LOAD);
	mutex_unlock(&owner->lock);
	return put_user(req.time, &arg->time);
}

static int ioctl_move(struct owner *owner, struct jitprof_move __user *arg)
{
	struct jitprof_region *region;
	struct jitprof_move req;
	int ret;

	ret = jitprof_request_get(&req, sizeof(req), arg, 0);
	if (ret)
		return ret;

	mutex_lock(&owner->lock);
	region = starting_at(owner, req.from);
	if (!region) {
		ret = -ENOENT;
	} else if (!in_user_space(req.to, region->code_size)) {
		ret = -EINVAL;
	} else if (jitprof_quota_pace(owner->quota,
				      jitprof_region_data_size(region))) {
		evict(owner, req.to, req.to + region->code_size - 1);
		evict(owner, req.from, req.from);
		ret = -EAGAIN;
	} else {
		take_out(owner, region);
		req.time = place(owner, region, req.to, JITPROF_RECORD_MOVE);
	}
	mutex_unlock(&owner->lock);
	return ret ?: put_user(req.time, &arg->time);
}

static int ioctl_unload(struct owner *owner, struct jitprof_unload __user *arg)
{
	struct jitprof_region *region;
	struct jitprof_unload req;
	int ret;

	ret = jitprof_request_get(&req, sizeof(req), arg, 0);
	if (ret)
		return ret;

	mutex_lock(&owner->lock);
	region = starting_at(owner, req.addr);
	if (region)
		req.time = unload(owner, region);
	else
		ret = -ENOENT;
	mutex_unlock(&owner->lock);
	return ret ?: put_user(req.time, &arg->time);
}

static long owner_ioctl(struct file *file, unsigned int cmd, unsigned long arg)
{
	struct owner *owner = file->private_data;
	void __user *req = (void __user *)arg;

	/* Records carry the pid, and clone() can share memory between pids. */
	if (current->mm != owner->mm || task_tgid(current) != owner->process)
		return -EPERM;

	switch (cmd) {
	case JITPROF_IOC_LOAD:
		return ioctl_load(owner, req);
	case JITPROF_IOC_MOVE:
		return ioctl_move(owner, req);
	case JITPROF_IOC_UNLOAD:
		return ioctl_unload(owner, req);
	default:
		return -ENOTTY;
	}
}

/* An owner stays listed to the last, so that a snapshot can go on from it. */
static void put_owner(struct owner *owner)
{
	lockdep_assert_held(&owners_lock);
	if (--owner->users)
		return;

	list_del(&owner->node);
	mutex_destroy(&owner->lock);
	jitprof_quota_uncharge(owner->quota, OWNER_CHARGE);
	jitprof_quota_put(owner->quota);
	put_pid(owner->process);
	mmdrop(owner->mm);
	kfree(owner);
}

/* No ioctl is running, so it stays empty. No event refers to the owner. */
static void close_owner(struct owner *owner)
{
	mutex_lock(&owner->lock);
	evict(owner, 0, U64_MAX);
	mutex_unlock(&owner->lock);

	mutex_lock(&owners_lock);
	put_owner(owner);
	mutex_unlock(&owners_lock);
}

static int owner_release(struct inode *inode, struct file *file)
{
	close_owner(file->private_data);
	return 0;
}

static const struct file_operations owner_fops = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = owner_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
	.release = owner_release,
};

static struct owner *create_owner(void)
{
	struct owner *owner = kzalloc(sizeof(*owner), GFP_KERNEL_ACCOUNT);
	int ret = -ENOMEM;

	if (!owner)
		return ERR_PTR(ret);
	owner->quota = jitprof_quota_get();
	if (!owner->quota)
		goto free_owner;
	ret = jitprof_quota_pace(owner->quota, 0) ?:
		      jitprof_quota_charge(owner->quota, OWNER_CHARGE);
	if (ret)
		goto put_quota;

	/* Keeps the pointer unique, not the memory mapped. */
	owner->mm = current->mm;
	mmgrab(owner->mm);
	owner->process = get_pid(task_tgid(current));
	mutex_init(&owner->lock);
	owner->regions = RB_ROOT;
	INIT_LIST_HEAD(&owner->due);
	INIT_LIST_HEAD(&owner->told);

	mutex_lock(&owners_lock);
	owner->users = 1;
	list_add(&owner->node, &owners);
	mutex_unlock(&owners_lock);
	return owner;

put_quota:
	jitprof_quota_put(owner->quota);
free_owner:
	kfree(owner);
	return ERR_PTR(ret);
}

int jitprof_owner_open(void __user *arg)
{
	struct owner *owner;
	int ret;

	ret = jitprof_request_get_bare(arg);
	if (ret)
		return ret;

	owner = create_owner();
	if (IS_ERR(owner))
		return PTR_ERR(owner);

	ret = anon_inode_getfd("[jitprof-code]", &owner_fops, owner,
			       O_RDONLY | O_CLOEXEC);
	if (ret < 0)
		close_owner(owner);
	return ret;
}

/* A child can hold the descriptor after its opener's exit or exec. */
static bool is_alive(const struct owner *owner)
{
	return atomic_read(&owner->mm->mm_users) &&
	       pid_has_task(owner->process, PIDTYPE_TGID);
}

/*
 * A region that is loaded or moved meanwhile announces itself. So this ends
 * whatever the owner does, and holds no more than was charged at @last_id.
 */
static int snapshot_owner(struct owner *owner, struct jitprof_queue *queue,
			  u64 last_id)
{
	struct jitprof_region *region;
	int ret = 0;

	lockdep_assert_held(&snapshot_lock);
	if (mutex_lock_killable(&owner->lock))
		return -EINTR;
	list_splice_tail_init(&owner->told, &owner->due);

	while (!ret && !list_empty(&owner->due) && is_alive(owner)) {
		region = list_first_entry(&owner->due, typeof(*region), turn);
		list_move_tail(&region->turn, &owner->told);
		if (region->id <= last_id)
			ret = jitprof_queue_add_present(queue, region,
							owner->process);

		mutex_unlock(&owner->lock);
		cond_resched();
		if (fatal_signal_pending(current) ||
		    mutex_lock_killable(&owner->lock))
			return -EINTR;
	}
	mutex_unlock(&owner->lock);
	return ret;
}

/* Owners that come meanwhile go to the list's head, and announce themselves. */
static int snapshot_owners(struct jitprof_queue *queue)
{
	u64 last_id = jitprof_region_last_id();
	struct owner *owner, *next;
	int ret = 0;

	mutex_lock(&owners_lock);
	list_for_each_entry_safe(owner, next, &owners, node) {
		owner->users++;
		mutex_unlock(&owners_lock);
		ret = snapshot_owner(owner, queue, last_id);
		mutex_lock(&owners_lock);

		list_safe_reset_next(owner, next, node);
		put_owner(owner);
		if (ret)
			break;
	}
	mutex_unlock(&owners_lock);
	return ret;
}

int jitprof_owners_snapshot(struct jitprof_queue *queue)
{
	int ret;

	if (mutex_lock_killable(&snapshot_lock))
		return -EINTR;
	if (jitprof_queue_has_snapshot(queue))
		ret = -EBUSY;
	else
		ret = snapshot_owners(queue);
	mutex_unlock(&snapshot_lock);
	return ret;
}
