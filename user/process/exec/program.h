/* SPDX-License-Identifier: MIT */
#ifndef JITPROF_PROCESS_EXEC_PROGRAM_H
#define JITPROF_PROCESS_EXEC_PROGRAM_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/stat.h>

#include "base/types.h"

/*
 * Inspects an executable file, to learn what kind of program an exec will start. Nothing here
 * allocates memory or takes a lock.
 */

enum program_kind {
	PROGRAM_MISSING, /* the exec will fail */
	PROGRAM_NATIVE, /* uses our dynamic loader, and so our C library */
	/*
	 * The program is static, or written in Go, and starts other programs without the C
	 * library.
	 */
	PROGRAM_OPAQUE,
	PROGRAM_FOREIGN, /* has another loader, word size or processor */
	PROGRAM_SET_ID, /* the kernel will stop sampling the process */
};

/* The start of an ELF note that is not the toolchain's. A runtime may mark its programs so. */
struct program_note {
	char owner[16];
	u32 words[2]; /* the description, if the owner's name has 12 to 15 letters */
};

struct program {
	enum program_kind kind;
	bool is_script;
	char name[32]; /* the last part of the path; for a script, its interpreter's */
	struct program_note notes[3];
};

/*
 * Learns which loader is ours. Call it once, before the process can have changed its root.
 * @is_runtime tells whether a program's name is that of a runtime.
 */
void program_init(bool (*is_runtime)(const char *name));
bool program_is_runtime(const char *name);

void program_inspect(struct program *program, const char *path);
/* Returns the note of @owner, or NULL. */
const struct program_note *program_find_note(const struct program *program,
					     const char *owner);
bool program_is_executable(const char *path, struct stat *ret);
/* Looks @name up as execvp() does. Returns @name, @room or NULL. */
const char *program_find(const char *name, char *room, size_t size);
/*
 * Returns the size of @room that program_find() needs. A caller may have too little stack for
 * PATH_MAX.
 */
size_t program_room(const char *name);

#endif
