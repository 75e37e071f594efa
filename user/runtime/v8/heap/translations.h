/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_RUNTIME_V8_HEAP_TRANSLATIONS_H
#define JITPROF_RUNTIME_V8_HEAP_TRANSLATIONS_H

#include <glib.h>

#include "base/types.h"

/*
 * A translation tells the deoptimizer which interpreted frames one point in optimized code stands
 * for. Maglev's source positions are missing or wrong, so its inlined frames come from here. The
 * format changes often, and this module knows only that version's.
 */

struct v8_translated_frame {
	s32 bytecode_offset;
	u32 function; /* an index into the code's literals */
	u32 bytecode; /* an index into its protected literals */
};

/*
 * Returns the struct v8_translated_frame of the translation at @start in @all, the outermost
 * first; or NULL. Each instruction that is decoded takes one from *@budget.
 */
GArray *v8_decode_translation(GBytes *all, u32 start, s64 *budget);

#endif /* JITPROF_RUNTIME_V8_HEAP_TRANSLATIONS_H */
