/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _JITPROF_REQUEST_H
#define _JITPROF_REQUEST_H

#include <linux/types.h>

int __jitprof_request_get(void *req, size_t size, const void __user *arg,
			  u32 known_flags);
int jitprof_request_get_bare(const void __user *arg);

#define jitprof_request_get(req, arg, known_flags) \
	__jitprof_request_get(req, sizeof(*(req)), arg, known_flags)

#endif /* _JITPROF_REQUEST_H */
