/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_FORMAT_MACHINE_CODE_LOOPS_H
#define JITPROF_FORMAT_MACHINE_CODE_LOOPS_H

#include "format/machine-code/decode.h"

/*
 * Returns for each of the @instructions of the code at @addr whether it may be in a loop. One that is not
 * runs at most once in each call. Free the array with g_free().
 */
bool *machine_code_find_loops(const GArray *instructions, u64 addr);

#endif
