/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_V8_LINES_H
#define JITPROF_RUNTIME_V8_LINES_H

#include "name/codemap/codemap.h"

/* Corrects the line tables of all V8's code on @map. Lines that stay in doubt become 0. */
void v8_lines_correct(struct codemap *map);

#endif
