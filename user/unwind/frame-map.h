/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_UNWIND_FRAME_MAP_H
#define JITPROF_UNWIND_FRAME_MAP_H

#include <glib.h>

#include "unwind/rule.h"

/*
 * Works out unwind rules for a stretch of compiled C that has neither unwind data nor frame pointers, as
 * musl is built. Each function is followed from its start. Only x86-64 is supported.
 */
struct frame_map;

/* Decoding takes about half a second for this much code. */
#define FRAME_MAP_CODE_MAX (1U << 20)

/* @code has the @size bytes at @addr, and is not needed afterwards. @starts has addresses, as u64, at which functions are known to begin. */
struct frame_map *frame_map_create(const u8 *code, u32 size, u64 addr,
				   const GArray *starts);
void frame_map_destroy(struct frame_map *map);

/* Returns the rule for the instruction that covers @addr, or NULL. Free the rule with g_free(). */
struct rule *frame_map_rule(const struct frame_map *map, u64 addr);

#endif
