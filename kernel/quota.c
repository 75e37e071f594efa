// SPDX-License-Identifier: GPL-2.0-only
/* The cap on the memory that one user's regions hold. */

#include <linux/hashtable.h>
#include <linux/kref.h>
#include <linux/moduleparam.h>
#include <linux/mutex.h>
#include <linux/sizes.h>
#include <linux/slab.h>

#include "quota.h"

static unsigned int user_code_mb = 1024;
module_param(user_code_mb, uint, 0644);
MODULE_PARM_DESC(user_code_mb, "MiB of registered code per user");

struct jitprof_quota {
	struct hlist_node node;
	struct kref ref;
	kuid_t uid;
	atomic64_t bytes;
};

static DEFINE_MUTEX(quotas_lock);
static DEFINE_HASHTABLE(quotas, 6);

struct jitprof_quota *jitprof_quota_get(kuid_t uid)
{
	struct jitprof_quota *quota, *fresh;

	fresh = kzalloc(sizeof(*fresh), GFP_KERNEL);
	if (!fresh)
		return NULL;
	kref_init(&fresh->ref);
	fresh->uid = uid;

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

	hash_del(&quota->node);
	kfree(quota);
}

void jitprof_quota_put(struct jitprof_quota *quota)
{
	mutex_lock(&quotas_lock);
	kref_put(&quota->ref, release_quota);
	mutex_unlock(&quotas_lock);
}

int jitprof_quota_charge(struct jitprof_quota *quota, size_t bytes)
{
	u64 limit = (u64)READ_ONCE(user_code_mb) * SZ_1M;
	s64 used = atomic64_read(&quota->bytes);

	do {
		if (used + bytes > limit)
			return -EDQUOT;
	} while (!atomic64_try_cmpxchg(&quota->bytes, &used, used + bytes));
	return 0;
}

void jitprof_quota_uncharge(struct jitprof_quota *quota, size_t bytes)
{
	atomic64_sub(bytes, &quota->bytes);
}
