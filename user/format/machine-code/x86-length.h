/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_FORMAT_MACHINE_CODE_X86_LENGTH_H
#define JITPROF_FORMAT_MACHINE_CODE_X86_LENGTH_H

#include "base/types.h"

/*
 * Returns the length of an x86-64 instruction from the ranges of opcodes in which newer ones are added, such
 * as those of AVX-512. Returns 0 for any other instruction, and for one that is longer than @size.
 */
size_t x86_length_of_newer(const u8 *bytes, size_t size);

#endif
