/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_UNWIND_CFI_H
#define JITPROF_UNWIND_CFI_H

#include "base/code.h"
#include "symbols/frame-index.h"
#include "unwind/rule.h"

/* Makes unwind rules from the call frame information (CFI) of a file or of generated code. */
struct cfi;

/* @fd stays the caller's, and may be -1. */
struct cfi *cfi_open(int fd);
void cfi_close(struct cfi *cfi);

/*
 * Returns the frame pointer's rule where the file has no CFI. The rule is valid for as long as
 * cfi_generation stays the same.
 */
const struct rule *cfi_rule_at(struct cfi *cfi, u64 offset);
/* The function's start is an offset in the file too. */
struct function_bounds cfi_function_at(const struct cfi *cfi, u64 offset);
/* Frees the rules if there are too many. */
void cfi_trim(struct cfi *cfi);
/* Rises whenever rules of any file are freed. */
extern u64 cfi_generation;

/* Returns a rule from the unwind data of generated code. Free the rule with g_free(). */
struct rule *cfi_rule_in_code(const struct code *code, u64 offset);

#endif
