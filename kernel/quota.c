// SPDX-License-Identifier: GPL-2.0-only
/* What one user's registered code may take of the machine. */

#include <linux/cred.h>
#include <linux/hashtable.h>
#include <linux/jiffies.h>
#include <linux/kref.h>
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

static unsigned int user_regions = 2000000;
module_param(user_regions, uint, 0644);
MODULE_PARM_DESC(user_regions, "Regions and code descriptors per user");

static unsigned int user_rate = 1000000;
module_param(user_rate, uint, 0644);
MODULE_PARM_DESC(user_rate, "Loads and moves per user and second");

struct jitprof_quota {
	struct hlist_node node;
	struct kref ref;
	kuid_t uid;
	spinlock_t lock; /* guards the rest */
	u64 bytes;
	unsigned int objects;
	unsigned int requests; /* in @second */
	unsigned long second;
};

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

/* The caller's. */
struct jitprof_quota *jitprof_quota_get(void)
{
	struct jitprof_quota *quota, *fresh;
	kuid_t uid = jitprof_quota_user();

	fresh = kzalloc(sizeof(*fresh), GFP_KERNEL);
	if (!fresh)
		return NULL;
	kref_init(&fresh->ref);
	fresh->uid = uid;
	spin_lock_init(&fresh->lock);

	mutex_lock(&quotas_lock);
	hash_for_each_possible(quotas, quota, node, __kuid_val(uid)) {
		if (uid_eq(quota->uid, uid)) {
			kref_get(&quota->ref);
			mutex_unlock(&quotas_lock);
			kfree(fresh);
			return quota;
		}
	}
	hash_add(quotas, &fresh->node, __kuid_val(uid));
	mutex_unlock(&quotas_lock);
	return fresh;
}

static void release_quota(struct kref *ref)
{
	struct jitprof_quota *quota = container_of(ref, typeof(*quota), ref);

	WARN_ON_ONCE(quota->bytes || quota->objects);
	hash_del(&quota->node);
	kfree(quota);
}

void jitprof_quota_put(struct jitprof_quota *quota)
{
	mutex_lock(&quotas_lock);
	kref_put(&quota->ref, release_quota);
	mutex_unlock(&quotas_lock);
}

static u64 bytes_allowed(void)
{
	return (u64)READ_ONCE(user_code_mb) * SZ_1M ?:
		       min_t(u64, totalram_pages() / 8 * PAGE_SIZE, SZ_1G);
}

/* For one object of that size. */
int jitprof_quota_charge(struct jitprof_quota *quota, size_t bytes)
{
	int ret = 0;

	spin_lock(&quota->lock);
	if (quota->objects >= READ_ONCE(user_regions)) {
		ret = -ENOSPC;
	} else if (quota->bytes + bytes > bytes_allowed()) {
		ret = -EDQUOT;
	} else {
		quota->objects++;
		quota->bytes += bytes;
	}
	spin_unlock(&quota->lock);
	return ret;
}

void jitprof_quota_uncharge(struct jitprof_quota *quota, size_t bytes)
{
	spin_lock(&quota->lock);
	quota->objects--;
	quota->bytes -= bytes;
	spin_unlock(&quota->lock);
}

/* Counts a request. All users' events pass through one lock, which this keeps free. */
int jitprof_quota_pace(struct jitprof_quota *quota)
{
	unsigned long second = jiffies / HZ;
	bool allowed;

	spin_lock(&quota->lock);
	if (quota->second != second)
		quota->requests = 0;
	quota->second = second;
	allowed = quota->requests < READ_ONCE(user_rate);
	quota->requests += allowed;
	spin_unlock(&quota->lock);
	return allowed ? 0 : -EAGAIN;
}
