/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_UNWIND_CFI_LIMITS_H
#define JITPROF_UNWIND_CFI_LIMITS_H

#include <gelf.h>
#include <stdbool.h>

/*
 * Checks call frame information before libdw reads it. libdw allocates memory up to the highest
 * register that is named, and again for each remembered state, so a few wrong bytes can take
 * gigabytes. Returns whether @data, which is .eh_frame if @is_eh and else .debug_frame, is not NULL
 * and stays within our limits on registers and states.
 */
bool cfi_is_within_limits(Elf *elf, Elf_Data *data, bool is_eh);

#endif
