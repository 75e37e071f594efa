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

/**
 * struct jitprof_code - a function, or any other piece of code
 * @size: sizeof(struct jitprof_code); later versions add fields at the end
 * @name: what profiles call it: 1 to 65,536 bytes, best in UTF-8
 * @start: its address
 * @length: its size: 1 byte to 64 MiB
 * @bytes: where to copy it from, if @start cannot be read yet; or NULL
 * @lines: its line table, by rising offset; or NULL
 * @nr_lines: entries in @lines
 */
struct jitprof_code {
	size_t size;
	const char *name;
	const void *start;
	size_t length;
	const void *bytes;
	const struct jitprof_line *lines;
	size_t nr_lines;
};

/* Stores a new handle in *@ret. A process needs only one. */
int jitprof_open(struct jitprof **ret);

/* Unloads all code of @jp and frees it. A jitdump stays. NULL is ignored. */
void jitprof_close(struct jitprof *jp);

/*
 * Announces code. Call it after the code is written and before any thread can
 * run it. Everything is copied. Earlier code that it overlaps is unloaded.
 * Fails with -EINVAL for a bad field, -EMSGSIZE past a limit, -EDQUOT when the
 * module holds too much code of this user, or the error of a failed write.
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
