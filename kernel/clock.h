/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef _JITPROF_CLOCK_H
#define _JITPROF_CLOCK_H

#include <linux/types.h>

struct jitprof_probe;

u64 jitprof_clock_stamp(void);
void jitprof_clock_reset(void);
void jitprof_clock_clamps(u64 *count, u64 *largest);
int jitprof_clock_probe(struct jitprof_probe *probe);

#endif /* _JITPROF_CLOCK_H */
