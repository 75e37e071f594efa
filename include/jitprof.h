/* SPDX-License-Identifier: MIT */
/*
 * libjitprof: tell profilers about generated code.
 *
 * With jitprof.ko loaded, each call is stamped on the clock that orders
 * samples. Without it, calls append to a jitdump file that is sorted at all
 * times, and that jitprof-read and perf both find.
 *
 * Functions return 0 or a negative errno. They may be called from any thread,
 * but not from a signal handler. A forked child goes on using its parent's
 * handle, which there starts out empty.
 *
 * Environment:
 *   JITPROF_DUMP_DIR    where the jitdump goes; the default is /tmp
 *   JITPROF_NO_MODULE   if not empty, write a jitdump even with the module
 */
#ifndef JITPROF_H
#define JITPROF_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct jitprof;

/**
 * struct jitprof_line - where a stretch of code came from
 * @offset: from the code's start; the stretch ends at the next entry's
 * @line: counted from 1, or 0 for code that belongs to no line
 * @column: counted from 1, or 0
 * @file: the source file's name
 */
struct jitprof_line {
	uint32_t offset;
	uint32_t line;
	uint32_t column;
	const char *file;
};

/* A function that code was made from. */
struct jitprof_function {
	const char *name;
	const char *file; /* or "" */
};

/**
 * struct jitprof_frame - a place in a function, and how it was reached
 * @function: an index into the functions
 * @line: counted from 1, or 0
 * @bytecode_index: or 0
 * @caller: the earlier frame that it is inlined into, counted from 1; or 0
 */
struct jitprof_frame {
	uint32_t function;
	uint32_t line;
	uint32_t bytecode_index;
	uint32_t caller;
};

/**
 * struct jitprof_range - which frame a stretch of code is in
 * @offset: from the code's start; the stretch ends at the next entry's
 * @frame: the innermost, counted from 1; or 0 for the code as a whole
 */
struct jitprof_range {
	uint32_t offset;
	uint32_t frame;
};

/*
 * What was inlined where. The first function is the code's own, and that of
 * every frame without a caller. Ranges go by rising offset.
 */
struct jitprof_tree {
	const struct jitprof_function *functions;
	const struct jitprof_frame *frames;
	const struct jitprof_range *ranges;
	uint32_t nr_functions;
	uint32_t nr_frames;
	uint32_t nr_ranges;
};

/* It may have run already, so it claims earlier samples that no other code covers. */
#define JITPROF_CODE_LATE (1U << 0)
/* It is from a quick compiler. */
#define JITPROF_CODE_BASELINE (1U << 1)
/* It is an interpreter. */
#define JITPROF_CODE_INTERPRETER (1U << 2)
/*
 * With JITPROF_CODE_LATE: it was in place before the code that it replaces was unloaded here.
 * Samples of the last 10 s at the addresses that both have had are shown as unknown.
 */
#define JITPROF_CODE_OVERTOOK (1U << 3)
/*
 * With JITPROF_CODE_LATE: it was made after the process's first late load, and claims no samples
 * from before that. Those may be of code that was freed before you began to announce any.
 */
#define JITPROF_CODE_RECENT (1U << 4)
/*
 * Its tree is right only at its calls, each of which ends a range. Anywhere else, the line and
 * the inlined frames are those of a place nearby, and are shown as approximate.
 */
#define JITPROF_CODE_APPROXIMATE (1U << 5)

/**
 * struct jitprof_code - a function, or any other piece of code
 * @size: sizeof(struct jitprof_code); later versions add fields at the end
 * @name: what profiles call it: 1 to 65,536 bytes, best in UTF-8
 * @start: its address
 * @length: its size: 1 byte to 64 MiB
 * @bytes: where to copy it from, if @start cannot be read yet; or NULL
 * @lines: its line table, by rising offset; or NULL
 * @nr_lines: entries in @lines
 * @tree: its inlined frames, whose lines count before those of @lines; or NULL
 * @tier: the compiler that made it; or NULL
 * @flags: JITPROF_CODE_*
 * @cfi: for code that keeps no frame pointer: DWARF call frame instructions
 *	(DW_CFA_*), from the state just after a call, with a code alignment of 1
 *	and a data alignment of -8; or NULL
 * @cfi_size: bytes in @cfi
 */
struct jitprof_code {
	size_t size;
	const char *name;
	const void *start;
	size_t length;
	const void *bytes;
	const struct jitprof_line *lines;
	size_t nr_lines;
	const struct jitprof_tree *tree;
	const char *tier;
	size_t flags;
	const void *cfi;
	size_t cfi_size;
};

/* Stores a new handle in *@ret. A process needs only one. */
int jitprof_open(struct jitprof **ret);

/* Unloads all code of @jp and frees it. A jitdump stays. NULL is ignored. */
void jitprof_close(struct jitprof *jp);

/*
 * Announces code. Call it after the code is written and before any thread can
 * run it. Everything is copied. Earlier code that it overlaps is unloaded.
 * Fails with -EINVAL for a bad field, -ENAMETOOLONG or -EMSGSIZE past a size,
 * -ENOSPC, -EDQUOT, -ENOBUFS or -EAGAIN past the module's limits on this user's regions,
 * memory or rate, or the error of a failed write.
 */
int jitprof_load(struct jitprof *jp, const struct jitprof_code *code);

/* Announces that the code starting at @from is now at @to; or -ENOENT. */
int jitprof_move(struct jitprof *jp, const void *from, const void *to);

/* Announces that the code starting at @start is dead; or -ENOENT. */
int jitprof_unload(struct jitprof *jp, const void *start);

/* The path of the jitdump, valid until close, or NULL if the module is used. */
const char *jitprof_dump_path(struct jitprof *jp);

#ifdef __cplusplus
}
#endif

#endif /* JITPROF_H */
