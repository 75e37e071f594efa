// SPDX-License-Identifier: GPL-2.0-only
/* The kernel's copy of what a process said about a piece of its code. */

#include <linux/log2.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "quota.h"
#include "region.h"

static atomic64_t last_id;

static size_t footprint(const struct jitprof_region *region)
{
	return sizeof(*region) + jitprof_region_data_size(region);
}

/* What the allocator may take. */
static size_t charge(const struct jitprof_region *region)
{
	return roundup_pow_of_two(footprint(region));
}

static int copy_data(struct jitprof_region *region,
		     const struct jitprof_load *req)
{
	u8 *end = region->data + jitprof_region_data_size(region);
	u8 *name = region->data + region->notes_size;
	u8 *bytes = name + region->name_size;
	u8 *padding = bytes + region->bytes_size;

	if (copy_from_user(region->data, u64_to_user_ptr(req->notes),
			   region->notes_size) ||
	    copy_from_user(name, u64_to_user_ptr(req->name),
			   region->name_size) ||
	    copy_from_user(bytes, u64_to_user_ptr(req->bytes ?: req->addr),
			   region->bytes_size))
		return -EFAULT;

	memset(padding, 0, end - padding);
	return 0;
}

/* May fault for as long as the caller likes, so call it with no lock held. */
struct jitprof_region *jitprof_region_create(const struct jitprof_load *req,
					     struct jitprof_quota *quota)
{
	struct jitprof_region *region;
	struct jitprof_region head = {
		.ref = REFCOUNT_INIT(1),
		.code_size = req->code_size,
		.notes_size = req->notes_size,
		.name_size = req->name_size,
	};
	int ret;

	if (!req->code_size || !req->name_size || req->reserved)
		return ERR_PTR(-EINVAL);
	if (req->name_size > JITPROF_NAME_MAX)
		return ERR_PTR(-ENAMETOOLONG);
	if (req->code_size > JITPROF_CODE_MAX ||
	    req->notes_size > JITPROF_NOTES_MAX)
		return ERR_PTR(-EMSGSIZE);
	if (!(req->flags & JITPROF_LOAD_NO_BYTES))
		head.bytes_size = req->code_size;

	ret = jitprof_quota_pace(quota, footprint(&head)) ?:
		      jitprof_quota_charge(quota, charge(&head));
	if (ret)
		return ERR_PTR(ret);

	region = kvmalloc(footprint(&head), GFP_KERNEL_ACCOUNT | __GFP_NOWARN);
	if (!region) {
		jitprof_quota_uncharge(quota, charge(&head));
		return ERR_PTR(-ENOMEM);
	}
	*region = head;
	region->id = atomic64_inc_return(&last_id);

	ret = copy_data(region, req);
	if (ret) {
		jitprof_region_retire(region, quota);
		return ERR_PTR(ret);
	}
	return region;
}

/*
 * A copy for unread events, or NULL. It is not charged to the caller's cgroup,
 * which a reader that has stopped could otherwise run out of memory.
 */
struct jitprof_region *jitprof_region_copy(const struct jitprof_region *region)
{
	struct jitprof_region *copy;

	copy = kvmalloc(footprint(region), GFP_KERNEL | __GFP_NOWARN);
	if (copy) {
		*copy = *region;
		refcount_set(&copy->ref, 1);
		memcpy(copy->data, region->data,
		       jitprof_region_data_size(region));
	}
	return copy;
}

/*
 * Drops the owner's reference. The quota comes back now and not with the last
 * reference, or a reader that has stopped could make the owner's loads fail.
 */
void jitprof_region_retire(struct jitprof_region *region,
			   struct jitprof_quota *quota)
{
	jitprof_quota_uncharge(quota, charge(region));
	jitprof_region_put(region);
}

void jitprof_region_put(struct jitprof_region *region)
{
	if (refcount_dec_and_test(&region->ref))
		kvfree(region);
}

u64 jitprof_region_last_id(void)
{
	return atomic64_read(&last_id);
}
