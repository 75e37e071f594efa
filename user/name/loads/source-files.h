/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_LOADS_SOURCE_FILES_H
#define JITPROF_NAME_LOADS_SOURCE_FILES_H

#include "name/codemap/codemap.h"

/*
 * Sets the source file of all code on @map. Code that came without one gets that of its
 * function's other code, so that the function is not split in two.
 */
void source_files_settle(struct codemap *map);

#endif
