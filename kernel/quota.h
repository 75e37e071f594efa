/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _JITPROF_QUOTA_H
#define _JITPROF_QUOTA_H

#include <linux/uidgid.h>

struct jitprof_quota;

kuid_t jitprof_quota_user(void);
struct jitprof_quota *jitprof_quota_get(void);
void jitprof_quota_put(struct jitprof_quota *quota);
void jitprof_quotas_exit(void);

int jitprof_quota_charge(struct jitprof_quota *quota, size_t bytes);
void jitprof_quota_uncharge(struct jitprof_quota *quota, size_t bytes);
int jitprof_quota_pace(struct jitprof_quota *quota, size_t bytes);
u64 jitprof_quota_refusals(void);

#endif /* _JITPROF_QUOTA_H */
