/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_V8_NAMES_H
#define JITPROF_RUNTIME_V8_NAMES_H

#include "runtime/jit-name.h"

/* Parses the names that V8 gives its code; see struct runtime_naming. */
bool v8_name_parse(char *name, const char *file, struct jit_name *ret);

#endif /* JITPROF_RUNTIME_V8_NAMES_H */
