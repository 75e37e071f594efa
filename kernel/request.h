/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _JITPROF_REQUEST_H
#define _JITPROF_REQUEST_H

#include <linux/types.h>

int jitprof_request_get(void *req, size_t size, void __user *arg,
			u32 known_flags);
int jitprof_request_get_bare(void __user *arg);

#endif /* _JITPROF_REQUEST_H */
