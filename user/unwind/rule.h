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
	bool is_default; /* the frame pointer's, for want of unwind data */
	bool may_be_call; /* or else no return address follows it */
	u32 record_depth; /* of arm64's frame record below the CFA, or 0 for none */
	u32 nr_steps;
	struct rule_step steps[];
};

/* Free these with g_free(). The first is NULL if @cfi has nothing for @address. */
struct rule *rule_from_cfi(Dwarf_CFI *cfi, u64 address);
struct rule *rule_from_frame_pointer(void);
struct rule *rule_from_signal_frame(void);

/* Makes @frame its caller, if it can. */
bool rule_apply(const struct rule *rule, struct unwind_stack *stack,
		struct unwind_frame *frame);
/* The stack pointer of @frame, if its frame pointer is at the rule's record; or else 0. */
u64 rule_stack_pointer(const struct rule *rule,
		       const struct unwind_frame *frame);

#endif
