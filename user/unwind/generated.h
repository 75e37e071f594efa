/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_UNWIND_GENERATED_H
#define JITPROF_UNWIND_GENERATED_H

#include <glib.h>

#include "unwind/rule.h"

/*
 * A process's generated code, as of the sample at hand, for its unwind data. Nothing is
 * kept of a process that gives none.
 */
struct generated;

struct generated *generated_create(void);
struct generated *generated_inherit(struct generated *parent, u64 time);
void generated_destroy(struct generated *all);

/* From the module, in order with the samples. */
void generated_apply(struct generated *all,
		     const struct jitprof_code_record *record);
/* A jitdump, from now on. @fd stays the caller's. */
void generated_follow(struct generated *all, int fd, s64 clock_offset);
/* Returns whether the dump has grown. */
bool generated_read_dump(struct generated *all);

/* Lets go of what other code has replaced by @time. */
void generated_advance(struct generated *all, u64 time);

/* Returns NULL where there is no unwind data. @time must not go far back. */
const struct rule *generated_rule_at(struct generated *all, u64 addr, u64 time);
/* Whether the dump may yet bring unwind data for @addr, at @time. */
bool generated_may_come(const struct generated *all, u64 addr, u64 time);
bool generated_has_code(const struct generated *all);
bool generated_has_data(const struct generated *all);

#endif
