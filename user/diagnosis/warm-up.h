/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_DIAGNOSIS_WARM_UP_H
#define JITPROF_DIAGNOSIS_WARM_UP_H

#include "diagnosis/overview.h"

/*
 * Measures the warm-up of each process. A sample is cold if it is in the interpreter, a quick tier or the
 * compiler. The warm-up is the stretch from the process's first sample that has the most cold samples beyond
 * the usual share, which is 10 points above that of the later half. It is not over while the compiler
 * still has a tenth of the last quarter's samples.
 */
void warm_ups_measure(struct overview *overview);

#endif
