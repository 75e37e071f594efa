/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_LIB_FRAMES_H
#define JITPROF_LIB_FRAMES_H

#include "base/code.h"

/* Builds @code's unwind data from call frame instructions. The caller frees @code->unwind.data. */
int frames_describe(struct code *code, const void *cfi, size_t size);

#endif
