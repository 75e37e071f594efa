/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_UNWIND_CFI_H
#define JITPROF_UNWIND_CFI_H

#include "base/code.h"
#include "unwind/rule.h"

/* The rules of one file, from its call frame information. */
struct cfi;

/* @fd stays the caller's, and may be -1. */
struct cfi *cfi_open(int fd);
void cfi_close(struct cfi *cfi);

/* Where the file has none, that is the frame pointer's. It lasts until the next call. */
const struct rule *cfi_rule_at(struct cfi *cfi, u64 offset);

/* For generated code, from its unwind data. Free it with g_free(). */
struct rule *cfi_rule_in_code(const struct code *code, u64 offset);

#endif
