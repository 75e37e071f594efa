/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_WORKLOADS_SPLIT_H
#define JITPROF_WORKLOADS_SPLIT_H

/* Spends 60, 30 and 10% of @seconds of CPU time in the functions sixty(), thirty() and ten(). */
void split(double seconds);

#endif
