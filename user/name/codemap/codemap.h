/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef JITPROF_NAME_CODEMAP_CODEMAP_H
#define JITPROF_NAME_CODEMAP_CODEMAP_H

#include "journal/format.h"
#include "name/codemap/history.h"
#include "name/codemap/spans.h"
#include "profile/profile.h"

/*
 * The code map records what each address of each process held at any time: JIT code, a mapped file,
 * or nothing. name/loads/ fills the map, and lookup.h searches it.
 */

/* One address space: a process from its fork or exec to its next exec. */
struct space {
	u32 id; /* counts from 0 */
	u32 pid;
	/* The space that was copied by the fork at @born, or NULL */
	struct space *parent;
	u64 born;
	u64 doubt; /* the fork may have been up to this much later than @born */
	u64 ended; /* when the main thread exited, or TIME_NEVER */
	u64 first_late_load; /* of code with JITPROF_CODE_LATE, or TIME_NEVER */
	bool is_32_bit;
	bool lost_code; /* some of its code events were lost */
	/* See name/quality/recognize.h; NULL until recognize() is called */
	struct recognition *recognition;

	/* Ids and times as the process sees them, for reading its files; see struct journal_view */
	u32 inner_pid;
	u64 forked;
	s64 clock_offset;
	GHashTable *tids; /* the reader's tids by the process's own, or NULL */
	u64 dump_ends; /* the last time in a torn jitdump, or TIME_NEVER */
	u64 dump_torn; /* the time of its torn record, before which no load is missing */

	struct spans code; /* of struct jit_code */
	struct spans listed; /* of struct jit_code, from perf maps */
	/* Of struct jit_code, or NULL for a sighting without a description */
	struct spans sighted;
	struct spans mappings; /* of struct journal_mmap */
};

enum origin {
	ORIGIN_MODULE,
	ORIGIN_DUMP,
	ORIGIN_MAP,
	ORIGIN_SIGHTING,
	ORIGIN_REPORT,
	ORIGIN_BYTECODE,
	ORIGIN_CLASS,
};

struct jit_code {
	struct code code; /* owns its lines and its tree */
	/* The record or the line that announced the code, the record of its sighting, or NULL */
	const void *source;
	const char *file; /* or ""; see name/loads/source-files.h */
	const char *transpiled_files; /* see name/loads/transpiled.h; or NULL */
	/* Its process's, if those may have source maps; see name/source-maps/scripts.h */
	struct space_scripts *scripts;
	struct span *span; /* at its latest address */
	const struct frame *frame; /* NULL until it is named */
	/* The frames of the code's tree, all exact and then all approximate; NULL until one is named */
	struct inlined *inlined;
	union {
		/* With ORIGIN_MAP */
		struct {
			/* Another function may have had its address until then; or 0 */
			u64 contested_until;
			u32 map_id; /* of the perf map that lists the code */
		};
		/* With ORIGIN_REPORT */
		struct {
			/* From then on, the code may have been replaced without a report. */
			u64 shown_until;
			/* Samples from then on were unwound when the code may have gone from memory. */
			u64 read_until;
		};
	};
	u32 number; /* its index in the map's codes */
	u32 stamped_moves;
	u32 overload; /* for these two, see name/loads/overloads.h */
	bool shows_overload : 1;
	/* A perf map has another name for some of the code's addresses */
	bool contested : 1;
	bool has_named : 1; /* a frame of some sample */
	/* These two are as in struct jit_name, once the code is named */
	bool is_root : 1;
	bool hides_caller : 1;
	bool is_in_script : 1;
	bool is_original : 1; /* @frame has the function that a source map gives */
	bool is_signature : 1; /* with ORIGIN_CLASS: the name is a signature, and not yet spelled out */
	enum origin origin : 8;
};

struct codemap {
	struct history spaces;
	GHashTable *by_inner_pid; /* arrays of spaces, oldest first */
	/* Of struct jit_code, which begins with its struct code */
	GPtrArray *codes;
	struct arena arena; /* holds the codes */
	GStringChunk *names;
	GHashTable *twinned; /* struct jit_code, by the twin of its code */
	GHashTable *extras; /* see name/loads/extras.h; or NULL */
	GArray *events; /* of struct code_event; the profile's */
};

void codemap_init(struct codemap *map, GArray *events);
void codemap_exit(struct codemap *map);

void codemap_apply(struct codemap *map, const struct jitprof_record *record);
struct space *codemap_space(struct codemap *map, u32 pid, u64 time);
struct space *codemap_descendant(const struct codemap *map,
				 const struct space *ancestor, u32 inner_pid,
				 u64 time);

void codemap_copy_names(struct codemap *map, struct code *code);
struct jit_code *codemap_add_code(struct codemap *map, const struct code *code);
void codemap_set_address(struct space *space, struct jit_code *jit, u64 addr,
			 u64 time);
struct jit_code *codemap_twin(const struct codemap *map, u32 size, u64 time,
			      u64 index);
void codemap_add_event(struct codemap *map, const struct space *space,
		       const struct jit_code *jit, struct code_event event);
void codemap_sort_events(struct codemap *map);

static inline bool code_same_name(const struct code *a, const struct code *b)
{
	return a->name_size == b->name_size &&
	       !memcmp(a->name, b->name, a->name_size);
}

/* Translates a tid from the pid namespace of @space to the reader's. Returns 0 if it is unknown. */
static inline u32 space_tid(const struct space *space, u32 inner_tid)
{
	if (!space->tids)
		return space->inner_pid == space->pid ? inner_tid : 0;
	return GPOINTER_TO_UINT(
		g_hash_table_lookup(space->tids, GUINT_TO_POINTER(inner_tid)));
}

/* A 32-bit program may have extended a pointer's sign. */
static inline u64 space_address(const struct space *space, u64 addr)
{
	return space->is_32_bit ? (u32)addr : addr;
}

#endif /* JITPROF_NAME_CODEMAP_CODEMAP_H */
