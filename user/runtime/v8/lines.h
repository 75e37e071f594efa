/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_V8_LINES_H
#define JITPROF_RUNTIME_V8_LINES_H

#include <glib.h>

#include "base/code.h"

/* Corrects V8's line tables; see struct runtime_naming. A line that stays in doubt becomes 0. */
void v8_lines_correct(const GPtrArray *codes, GStringChunk *strings);

#endif /* JITPROF_RUNTIME_V8_LINES_H */
