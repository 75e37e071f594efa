/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_LOADS_SOURCE_FILES_H
#define JITPROF_NAME_LOADS_SOURCE_FILES_H

#include "name/codemap/codemap.h"

/*
 * Sets the source file of all code in @map. Code that was announced without a file gets the file of
 * other code of the same function, so that the function is not split in two.
 */
void source_files_settle(struct codemap *map);

#endif
