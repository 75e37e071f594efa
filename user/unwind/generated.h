/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_UNWIND_GENERATED_H
#define JITPROF_UNWIND_GENERATED_H

#include <glib.h>

#include "process/view.h"
#include "unwind/rule.h"

/*
 * The code that a process has generated, as of the sample being unwound. It gives the
 * unwinder that code's unwind rules and instructions, from the module or from a jitdump.
 */
struct generated;

struct generated *generated_create(void);
struct generated *generated_inherit(struct generated *parent, u64 time);
void generated_destroy(struct generated *all);

/* Applies a code record from the module. The records come in order with the samples. */
void generated_apply(struct generated *all,
		     const struct jitprof_code_record *record);
/* Follows the jitdump @fd from now on. @fd stays the caller's. */
void generated_follow(struct generated *all, int fd, const struct view *view);
/* Returns whether the dump has grown. */
bool generated_read_dump(struct generated *all);

/* Applies the dump's loads and moves up to @time, and frees the code that they replace. */
void generated_advance(struct generated *all, u64 time);

/* Stops copying instructions. This is for a JVM, whose code is read in another way. */
void generated_stop_copying_code(struct generated *all);

/* Several threads may call the functions below at once. They see the code as of the last advance. */

/* Whether generated_advance() would change anything. */
bool generated_is_due(const struct generated *all, u64 time);
/* Whether @addr has code that was loaded before @time. */
bool generated_is_older(const struct generated *all, u64 addr, u64 time);
/* Returns NULL where there is no unwind data. @time must not go far back. */
const struct rule *generated_rule_at(const struct generated *all, u64 addr,
				     u64 time);
/* Whether all code from before @time is known to have been announced. */
bool generated_is_past(const struct generated *all, u64 time);
/* Copies the code at @addr. Returns the number of bytes. */
size_t generated_read_code(const struct generated *all, u64 addr, void *ret,
			   size_t size);
/* Whether the dump may yet bring unwind data for @addr, at @time. */
bool generated_may_come(const struct generated *all, u64 addr, u64 time);
bool generated_has_code(const struct generated *all);
bool generated_has_data(const struct generated *all);

#endif
