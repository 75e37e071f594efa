/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_UNWIND_CFI_LIMITS_H
#define JITPROF_UNWIND_CFI_LIMITS_H

#include <gelf.h>
#include <stdbool.h>

/*
 * libdw allocates for the highest register that call frame information names, and again for
 * each state that it remembers, so a few wrong bytes can take gigabytes. Returns whether the
 * section @name of @elf is there, and free of those.
 */
bool cfi_is_within_limits(Elf *elf, const char *name);

#endif
