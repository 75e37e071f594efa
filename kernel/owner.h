/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _JITPROF_OWNER_H
#define _JITPROF_OWNER_H

#include <linux/compiler_types.h>

struct jitprof_queue;

int jitprof_owner_open(void __user *arg);
int jitprof_owners_snapshot(struct jitprof_queue *queue);

#endif /* _JITPROF_OWNER_H */
