/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_HOTSPOT_FRAMES_SYMBOL_H
#define JITPROF_RUNTIME_HOTSPOT_FRAMES_SYMBOL_H

#include <glib.h>

#include "runtime/hotspot/vm/tables.h"

/* Returns the text of a Symbol, or "" if there is none at @symbol. Free it with g_free(). */
char *symbol_read(const struct hotspot *vm, u64 symbol);
/* The same for entry @index of a constant pool. */
char *symbol_of_pool(const struct hotspot *vm, u64 pool, u64 index);

#endif
