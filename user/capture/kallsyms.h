/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_CAPTURE_KALLSYMS_H
#define JITPROF_CAPTURE_KALLSYMS_H

#include "base/symtab.h"

void kallsyms_add_symbols(struct symtab *symtab, const char *path);

#endif /* JITPROF_CAPTURE_KALLSYMS_H */
