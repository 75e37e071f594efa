/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_DOTNET_NAMES_NAMES_H
#define JITPROF_RUNTIME_DOTNET_NAMES_NAMES_H

#include "runtime/jit-name.h"

/* Takes apart the names of .NET's methods; see struct runtime_naming. */
bool dotnet_parse_name(char *name, const char *file, struct jit_name *ret);
/* Marks the lines of optimized code as approximate; see correct_lines() there. */
void dotnet_mark_rough_lines(const GPtrArray *codes, GStringChunk *strings);

#endif /* JITPROF_RUNTIME_DOTNET_NAMES_NAMES_H */
