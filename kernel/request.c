// SPDX-License-Identifier: GPL-2.0-only
/* The checks that all ioctl requests share. */

#include <linux/uaccess.h>
#include <uapi/linux/jitprof.h>

#include "request.h"

/*
 * Every request still has its first layout, so @size is also the least that a
 * caller may pass, and results may be stored anywhere below it.
 */
int jitprof_request_get(void *req, size_t size, void __user *arg,
			u32 known_flags)
{
	struct jitprof_request __user *user_head = arg;
	struct jitprof_request *head = req;
	u32 user_size;
	int ret;

	if (get_user(user_size, &user_head->size))
		return -EFAULT;
	if (user_size < size)
		return -EINVAL;
	if (user_size > PAGE_SIZE)
		return -E2BIG;

	ret = copy_struct_from_user(req, size, arg, user_size);
	if (ret)
		return ret;
	if (head->flags & ~known_flags)
		return -EINVAL;

	head->size = size;
	return put_user(head->size, &user_head->size);
}

int jitprof_request_get_bare(void __user *arg)
{
	struct jitprof_request req;

	return jitprof_request_get(&req, sizeof(req), arg, 0);
}
