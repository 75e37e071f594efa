/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_CODEMAP_H
#define JITPROF_NAME_CODEMAP_H

#include "journal/format.h"
#include "name/history.h"
#include "name/spans.h"
#include "profile/profile.h"

/* What was at (process, address, time): JIT code, a mapped file, or nothing. */

/* One address space: a process from its fork or exec to its next exec. */
struct space {
	struct space *parent; /* what it began as a copy of, at @born */
	u64 born;
	u64 doubt; /* or up to this much later */
	struct spans code; /* of struct jit_code */
	struct spans mappings; /* of struct journal_mmap */
};

struct jit_code {
	struct code code; /* owns its lines */
	struct span *span; /* its latest place */
	u32 stamped_moves;
	const struct function *function; /* NULL until a sample hits it */
	enum frame_type type;
};

struct codemap {
	struct history spaces;
	GPtrArray *codes;
	GHashTable *twinned; /* the struct code that have a twin */
	GArray *events; /* of struct code_event; the profile's */
};

struct place {
	struct jit_code *jit;
	const struct journal_mmap *mapping; /* if there is no @jit */
	u64 offset; /* in the code, or in the mapping's file */
};

void codemap_init(struct codemap *map, GArray *events);
void codemap_exit(struct codemap *map);

void codemap_apply(struct codemap *map, const struct jitprof_record *record);
struct space *codemap_space(struct codemap *map, u32 pid, u64 time);

struct jit_code *codemap_add_code(struct codemap *map, const struct code *code);
void codemap_place(struct space *space, struct jit_code *jit, u64 addr,
		   u64 time);
struct jit_code *codemap_twin(const struct codemap *map, u32 size, u64 time,
			      u64 index);
void codemap_sort_events(struct codemap *map);

struct place codemap_find(struct space *space, u64 addr, u64 time,
			  struct window *same);

#endif /* JITPROF_NAME_CODEMAP_H */
