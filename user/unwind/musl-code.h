/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_UNWIND_MUSL_CODE_H
#define JITPROF_UNWIND_MUSL_CODE_H

#include "symbols/frame-index.h"
#include "unwind/rule.h"

/*
 * Makes the unwind rules for musl, the C library of Alpine, in its own file or in a static program. musl is
 * built without unwind tables and without frame pointers, so its code is the stretches that no table covers.
 */
struct musl_code;

/* @binary must outlive the result. A binary that has no musl in it gets no rules. */
struct musl_code *musl_code_open(struct binary *binary);
void musl_code_close(struct musl_code *musl);

/*
 * Returns NULL, or a rule to be freed with g_free(). @index is the binary's, and @go is the code that Go's
 * own table covers.
 */
struct rule *musl_code_rule(struct musl_code *musl,
			    const struct frame_index *index,
			    struct function_bounds go, u64 address);

#endif
