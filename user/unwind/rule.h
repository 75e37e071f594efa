/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_UNWIND_RULE_H
#define JITPROF_UNWIND_RULE_H

#include <elfutils/libdw.h>

#include "unwind/frame.h"

/* An unwind rule says how to compute the caller's registers from a frame at one address. */

struct rule_step {
	u8 code; /* DW_OP_*, or one of rule.c's */
	u8 reg;
	s64 number;
};

struct rule {
	bool is_root; /* there is no caller */
	bool is_signal; /* the caller was interrupted */
	bool by_frame_pointer;
	bool is_default; /* the frame pointer's rule, for lack of unwind data */
	bool may_be_call; /* a call may end here, so a return address may follow */
	bool is_in_data; /* the address only looks executable */
	u32 record_depth; /* of arm64's frame record below the CFA, or 0 for none */
	/*
	 * Most rules are plain: the CFA is at an offset from a register, and the other steps only load
	 * @saved registers from offsets @lowest to @highest of the CFA. @saved is 0 for any other rule.
	 */
	unwind_set saved;
	s32 lowest;
	s32 highest;
	u32 nr_steps;
	struct rule_step steps[];
};

/* Free these rules with g_free(). rule_from_cfi() returns NULL if @cfi does not cover @address. */
struct rule *rule_from_cfi(Dwarf_CFI *cfi, u64 address);
struct rule *rule_from_frame_pointer(void);
struct rule *rule_from_signal_frame(void);
/* For a frame whose caller cannot be found. */
struct rule *rule_without_caller(void);
/*
 * For x86-64 code in which @reg points @depth bytes below the return address. The caller's frame pointer is
 * @saved bytes below that address or, if that is 0, still in its register.
 */
struct rule *rule_from_depth(u32 reg, s32 depth, s32 saved);
/* For a function of Go's that has lowered the stack pointer by @size bytes. */
struct rule *rule_from_go_frame(u32 size);

/* Replaces @frame with its caller. Returns false if the caller cannot be computed. */
bool rule_apply(const struct rule *rule, struct unwind_stack *stack,
		struct unwind_frame *frame);
/* Returns the registers of a frame that rule_apply() reads. */
unwind_set rule_needs(const struct rule *rule);
/*
 * Returns the stack pointer of @frame, assuming that its frame pointer points at the rule's
 * frame record; or 0 if the rule does not tell.
 */
u64 rule_stack_pointer(const struct rule *rule,
		       const struct unwind_frame *frame);

#endif
