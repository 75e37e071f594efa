/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_LOADS_TRANSPILED_H
#define JITPROF_NAME_LOADS_TRANSPILED_H

#include "name/codemap/codemap.h"

/*
 * Some runtimes translate a source file, as Deno does TypeScript, and then report positions in the
 * translation under the source file's name. Such lines would be wrong. This function removes them
 * from the line tables, and marks the code so that its file is shown as transpiled.
 */
void transpiled_code_mark(struct codemap *map);

#endif /* JITPROF_NAME_LOADS_TRANSPILED_H */
