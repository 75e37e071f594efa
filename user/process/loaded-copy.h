/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_PROCESS_LOADED_COPY_H
#define JITPROF_PROCESS_LOADED_COPY_H

#include "journal/format.h"

/*
 * Rebuilds a library from a process's memory, for when the file has been deleted or replaced and we are
 * not root. The copy has what the loader needs: the code, its unwind tables, the exported symbols and the
 * build id. It has no sections.
 *
 * Returns a descriptor of the copy, or -1. @map is one of the library's mappings.
 */
int loaded_copy_make(const struct journal_mmap *map);

#endif
