/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_UNWIND_RULE_H
#define JITPROF_UNWIND_RULE_H

#include <elfutils/libdw.h>

#include "unwind/frame.h"

/* How to get from a frame at one address to its caller. */

struct rule_step {
	u8 code; /* DW_OP_*, or one of rule.c's */
	u8 reg;
	s64 number;
};

struct rule {
	bool is_root; /* there is no caller */
	bool is_signal; /* the caller was interrupted */
	bool by_frame_pointer;
	bool may_be_call; /* or else no return address follows it */
	u32 nr_steps;
	struct rule_step steps[];
};

/* Free these with g_free(). The first is NULL if @cfi has nothing for @address. */
struct rule *rule_from_cfi(Dwarf_CFI *cfi, u64 address);
struct rule *rule_from_frame_pointer(void);

/* Makes @frame its caller, if it can. */
bool rule_apply(const struct rule *rule, struct unwind_stack *stack,
		struct unwind_frame *frame);

#endif
