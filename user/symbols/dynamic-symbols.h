/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_SYMBOLS_DYNAMIC_SYMBOLS_H
#define JITPROF_SYMBOLS_DYNAMIC_SYMBOLS_H

#include "symbols/symbols.h"

/*
 * Visits the exported symbols of a binary that lacks sections. libdwfl finds them as the loader does,
 * by the dynamic segment and its hash tables.
 */
void dynamic_symbols_for_each(const struct binary *binary, symbol_fn *visit,
			      void *context);

#endif
