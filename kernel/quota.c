// SPDX-License-Identifier: GPL-2.0-only
/* What one user's registered code may take of the machine. */

#include <linux/cred.h>
#include <linux/hashtable.h>
#include <linux/jiffies.h>
#include <linux/mm.h>
#include <linux/moduleparam.h>
#include <linux/mutex.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/user_namespace.h>

#include "quota.h"

static unsigned int user_code_mb;
module_param(user_code_mb, uint, 0644);
MODULE_PARM_DESC(
	user_code_mb,
	"MiB of registered code per user; 0 is an eighth of memory, up to 1024");

static unsigned int all_code_mb;
module_param(all_code_mb, uint, 0644);
MODULE_PARM_DESC(all_code_mb, "The same for all users; 0 is half of memory");

static unsigned int user_regions = 2000000;
module_param(user_regions, uint, 0644);
MODULE_PARM_DESC(user_regions, "Regions and code descriptors per user");

static unsigned int user_rate = 1000000;
module_param(user_rate, uint, 0644);
MODULE_PARM_DESC(user_rate, "Requests, plus KiB of code, per user and second");

struct jitprof_quota {
	struct hlist_node node;
	unsigned int users; /* under quotas_lock */
	kuid_t uid;
	spinlock_t lock; /* guards the rest */
	u64 bytes;
	unsigned int objects;
	u64 effort; /* in @second */
	unsigned long second;
};

static atomic64_t all_bytes;
static atomic64_t refusals;

static DEFINE_MUTEX(quotas_lock);
static DEFINE_HASHTABLE(quotas, 6);

/* A user namespace has many ids, and they all count for the user who made it. */
kuid_t jitprof_quota_user(void)
{
	struct user_namespace *ns = current_user_ns();
	kuid_t uid = current_uid();

	for (; ns->parent; ns = ns->parent) {
		if (!uid_eq(ns->owner, GLOBAL_ROOT_UID))
			uid = ns->owner;
	}
	return uid;
}

static void free_quota(struct jitprof_quota *quota)
{
	WARN_ON_ONCE(quota->users || quota->bytes || quota->objects);
	hash_del(&quota->node);
	kfree(quota);
}

/* One that is unused stays for its second, or a close would reset the rate. */
static struct jitprof_quota *find_quota(kuid_t uid)
{
	unsigned long second = jiffies / HZ;
	struct jitprof_quota *quota;
	uid_t key = __kuid_val(uid);
	struct hlist_node *next;

	lockdep_assert_held(&quotas_lock);
	hash_for_each_possible_safe(quotas, quota, next, node, key) {
		if (uid_eq(quota->uid, uid))
			return quota;
		if (!quota->users && quota->second != second)
			free_quota(quota);
	}
	return NULL;
}

/* The caller's. */
struct jitprof_quota *jitprof_quota_get(void)
{
	struct jitprof_quota *quota, *fresh;
	kuid_t uid = jitprof_quota_user();

	fresh = kzalloc(sizeof(*fresh), GFP_KERNEL);
	if (!fresh)
		return NULL;
	fresh->uid = uid;
	spin_lock_init(&fresh->lock);

	mutex_lock(&quotas_lock);
	quota = find_quota(uid);
	if (!quota) {
		swap(quota, fresh);
		hash_add(quotas, &quota->node, __kuid_val(uid));
	}
	quota->users++;
	mutex_unlock(&quotas_lock);
	kfree(fresh);
	return quota;
}

void jitprof_quota_put(struct jitprof_quota *quota)
{
	mutex_lock(&quotas_lock);
	quota->users--;
	mutex_unlock(&quotas_lock);
}

void jitprof_quotas_exit(void)
{
	struct jitprof_quota *quota;
	struct hlist_node *next;
	int bucket;

	hash_for_each_safe(quotas, bucket, next, quota, node)
		free_quota(quota);
}

static u64 allowed_for_one(void)
{
	return (u64)READ_ONCE(user_code_mb) * SZ_1M ?:
		       min_t(u64, totalram_pages() / 8 * PAGE_SIZE, SZ_1G);
}

static u64 allowed_for_all(void)
{
	return (u64)READ_ONCE(all_code_mb) * SZ_1M ?:
		       (u64)totalram_pages() / 2 * PAGE_SIZE;
}

static int count_refusal(int err)
{
	if (err)
		atomic64_inc(&refusals);
	return err;
}

/* Of any user's requests, since the module was loaded. */
u64 jitprof_quota_refusals(void)
{
	return atomic64_read(&refusals);
}

/* For one object of that size. */
int jitprof_quota_charge(struct jitprof_quota *quota, size_t bytes)
{
	int ret = 0;

	spin_lock(&quota->lock);
	if (quota->objects >= READ_ONCE(user_regions)) {
		ret = -ENOSPC;
	} else if (quota->bytes + bytes > allowed_for_one()) {
		ret = -EDQUOT;
	} else if (atomic64_add_return(bytes, &all_bytes) > allowed_for_all()) {
		atomic64_sub(bytes, &all_bytes);
		ret = -ENOBUFS;
	} else {
		quota->objects++;
		quota->bytes += bytes;
	}
	spin_unlock(&quota->lock);
	return count_refusal(ret);
}

void jitprof_quota_uncharge(struct jitprof_quota *quota, size_t bytes)
{
	spin_lock(&quota->lock);
	quota->objects--;
	quota->bytes -= bytes;
	spin_unlock(&quota->lock);
	atomic64_sub(bytes, &all_bytes);
}

/*
 * Counts a request that copies @bytes. All users pass through the same few
 * locks and fill the same queues, which this keeps free.
 */
int jitprof_quota_pace(struct jitprof_quota *quota, size_t bytes)
{
	unsigned long second = jiffies / HZ;
	int ret = 0;

	spin_lock(&quota->lock);
	if (quota->second != second)
		quota->effort = 0;
	quota->second = second;
	if (quota->effort < READ_ONCE(user_rate))
		quota->effort += 1 + bytes / SZ_1K;
	else
		ret = -EAGAIN;
	spin_unlock(&quota->lock);
	return count_refusal(ret);
}
